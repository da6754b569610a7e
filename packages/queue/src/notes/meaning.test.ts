import { expect, test } from "vitest";
import { listen } from "../../../../test-support/listener.ts";
import { queueFolder } from "../../../../test-support/queues.ts";
import { embedderOf, NotesLibrary } from "./index.ts";
import { qdrantStandIn } from "./test-support/qdrant-stand-in.ts";
import { vault } from "./test-support/vaults.ts";

const SUBJECTS = [/\b(car|automobile)\b/, /\b(dog|puppy)\b/, /\b(bread|loaf)\b/];
const vectorOf = (text) => [...SUBJECTS.map((words) => Number(words.test(text))), 0.1];

/** A vault that is searched through a scripted model, which knows three pairs of synonyms. */
async function withMeaning(files, env = {}) {
  const state = { refuses: () => false };
  const model = await listen(({ body }, response) => {
    const { input } = JSON.parse(body);
    if (!state.refuses(input)) return { data: input.map((text) => ({ embedding: vectorOf(text) })) };
    response.statusCode = 401;
    return { error: { message: "the key sk-test-12345678 is wrong" } };
  });
  const qdrant = await qdrantStandIn();
  const variables = { QDRANT_URL: qdrant.url, NOTES_EMBEDDING_MODEL: "openai/small", NOTES_EMBEDDING_URL: model.url };
  const embedder = embedderOf({ ...variables, ...env });
  const sent = () => model.requests.flatMap(({ body }) => JSON.parse(body).input);
  return { ...vault(files, { url: qdrant.url, embedder }), state, model, qdrant, sent };
}

test("finds a note by a synonym, deep in a long note too, and still by a rare word", async () => {
  const { find, notes, model } = await withMeaning({
    "a.md": "The dog sleeps.",
    "b.md": `${"Filler words here. ".repeat(4000)}The car needs tyres.`,
    "c.md": "The bread is from batch XK-4471.",
    "empty.md": "",
  });
  expect((await find("automobile"))[0]).toBe("b.md");
  expect((await find("puppy"))[0]).toBe("a.md");
  expect((await find("4471"))[0]).toBe("c.md");
  expect(await notes.search({ query: "loaf", limit: 1 })).toMatch(/by meaning.*\[1\] c\.md/s);
  expect(new Set(model.requests.map(({ url }) => url.pathname))).toEqual(new Set(["/v1/embeddings"]));
});

test("embeds each note once, even across processes, and none that is closed", async () => {
  const { find, write, options, sent, model, qdrant } = await withMeaning({ "a.md": "dog", "Passwords.md": "canary" });
  await find("puppy");
  expect(sent()).toEqual(["puppy", "a\n\ndog"]);
  expect(qdrant.requests.map(({ body }) => body).join()).not.toMatch(/dog|puppy/);
  model.requests.length = 0;
  write("b.md", "car");
  await new NotesLibrary(options).search("automobile", 5);
  expect(sent()).toEqual(["automobile", "b\n\ncar"]);
});

test("a model that fails half way is named without its key, and the next search goes on from there", async () => {
  const files = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`n${1000 + n}.md`, n < 149 ? "car" : "dog"]));
  const { find, state, sent, model } = await withMeaning(files, { OPENAI_API_KEY: "sk-test-12345678" });
  state.refuses = (input) => input.join().includes("dog");
  await expect(find("puppy")).rejects.toThrow(/embedding model.*HTTP 401: the key \[redacted\].*OPENAI_API_KEY/);
  state.refuses = () => false;
  model.requests.length = 0;
  expect((await find("puppy"))[0]).toBe("n1149.md");
  expect(sent()).toHaveLength(1 + 50);
});

test("a task pays for what it has embedded, and stops embedding when its budget is spent", async () => {
  const model = await listen(({ body }) => ({
    data: JSON.parse(body).input.map((text) => ({ embedding: vectorOf(text) })),
    // Two cents.
    usage: { prompt_tokens: 1_000_000 },
  }));
  const search = { calls: [{ name: "Notes__search", args: { query: "puppy" } }] };
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`notes/${n}.md`, "dog"]));
  const folder = await queueFolder(() => search, { "a.md": "Go." }, files);
  await folder.queue("run", ["--max-cost", "0.05"], {
    QDRANT_URL: (await qdrantStandIn()).url,
    NOTES_EMBEDDING_MODEL: "openai/text-embedding-3-small",
    NOTES_EMBEDDING_URL: model.url,
  });
  expect([model.requests.length, folder.server.requests.length]).toEqual([3, 1]);
  expect(folder.doneNote("a.md")).toMatchObject({ ending: "max_budget", cost_usd: 0.0645, turns: 1 });
});

test("has a collection of its own, and the doctor spends nothing on it", async () => {
  const { library, find, options, qdrant, model } = await withMeaning({ "a.md": "dog" });
  expect((await library.diagnose())[1]).toMatchObject({ level: "ok", text: expect.stringContaining("small at") });
  expect(model.requests).toEqual([]);
  await find("dog");
  await new NotesLibrary({ ...options, qdrant: { url: qdrant.url } }).search("dog", 5);
  expect(qdrant.collections.size).toBe(2);
});

test.each([
  [{ NOTES_EMBEDDING_MODEL: "ollama/small", QDRANT_URL: "" }, "needs QDRANT_URL"],
  [{ NOTES_EMBEDDING_URL: "http://models.example" }, "needs NOTES_EMBEDDING_MODEL"],
  [{ NOTES_EMBEDDING_MODEL: "openai/small" }, "OPENAI_API_KEY is not set"],
  [{ NOTES_EMBEDDING_MODEL: "hosted_vllm/small" }, "needs NOTES_EMBEDDING_URL"],
  [{ NOTES_EMBEDDING_MODEL: "anthropic/sonnet", ANTHROPIC_API_KEY: "dummy" }, "Anthropic has none"],
])("refuses %j", (env, message) => {
  expect(() => embedderOf({ QDRANT_URL: "http://qdrant.example", ...env })).toThrow(message);
});
