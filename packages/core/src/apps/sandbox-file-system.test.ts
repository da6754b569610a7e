import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { filesRead, runScenario, SandboxLocalFileSystem } from "are-sim";
import fc from "fast-check";
import { expect, test } from "vitest";
import { folderOf } from "../../../../test-support/folder.ts";
import { world } from "../../../../test-support/worlds.ts";

function sandbox(contents = { "a/one.md": "1\n2\n3\n", "a/b/two.md": "二" }) {
  const files = new SandboxLocalFileSystem();
  for (const [path, content] of Object.entries(contents)) files.writeFile({ path, content });
  return files;
}

test("text comes back as text, whole, and a cut says so", () => {
  const long = "line\n".repeat(100_000);
  const files = sandbox({ long, "bom.md": "\ufeffé\r\n" });
  expect(files.cat({ path: "long" })).toBe(long);
  expect(files.cat({ path: "/bom.md" })).toBe("\ufeffé\r\n");
  expect(files.readDocument({ file_path: "long" })).toBe(long);
  expect(files.readDocument({ file_path: "long", max_lines: 1 })).toMatch(/^line\n\[Cut after line 1 of 100000\./);
});

test("bytes that are no text are kept, and never shown as text", () => {
  const files = sandbox({ image: new Uint8Array([0xff, 0, 0xfe]) });
  files.mv({ path1: "image", path2: "moved" });
  expect([...files.bytesOf("moved")]).toEqual([0xff, 0, 0xfe]);
  expect(() => files.cat({ path: "moved" })).toThrow("is not text (3 bytes)");
});

test("one call reads many files and folders, and a missing one does not spoil it", () => {
  expect(sandbox().readFiles({ paths: ["./a/one.md", "nope", "a"] })).toEqual([
    { path: "a/one.md", content: "1\n2\n3\n" },
    { path: "nope", error: "nope: no such file or folder" },
    { path: "a/b/two.md", content: "二" },
  ]);
});

test("listings give paths that the other tools take", () => {
  expect(sandbox().ls({ path: "a/" })).toEqual(["a/b", "a/one.md"]);
  expect(sandbox().tree()).toBe("a/\na/b/\na/b/two.md\na/one.md");
});

test("no path reaches the host", () => {
  const host = folderOf();
  writeFileSync(join(host, "canary"), "secret");
  const files = sandbox({});
  for (const prefix of ["", "../../../../..", "a/../..", "//"]) {
    expect(() => files.cat({ path: `${prefix}${host}/canary` })).toThrow("no such file");
    files.writeFile({ path: `${prefix}${host}/planted`, content: "x" });
  }
  expect(readdirSync(host)).toEqual(["canary"]);
  expect(files.exists({ path: "package.json" })).toBe(false);
});

test("a move or a delete that would lose files is refused", () => {
  const files = sandbox({ "a/b/keep": "1", "c/a/keep": "2", file: "3" });
  const before = files.tree();
  expect(() => files.mv({ path1: "a", path2: "a/b" })).toThrow("into itself");
  expect(() => files.mv({ path1: "a", path2: "c" })).toThrow("already exists");
  expect(() => files.mv({ path1: "a", path2: "file" })).toThrow("already exists");
  expect(() => files.rm({ path: "a" })).toThrow("not empty");
  expect(() => files.rm({ path: "/", recursive: true })).toThrow("root");
  expect(() => files.writeFile({ path: "d/".repeat(200), content: "" })).toThrow("nested");
  expect(files.tree()).toBe(before);
});

test("times come from the virtual clock", async () => {
  const Timed = world(
    (flow, { files }) => {
      const written = flow.env(files).writeFile({ path: "x", content: "é" }).dependsOn(null, { delaySeconds: 5 });
      flow.env(files).info({ path: "x" }).dependsOn(written, { delaySeconds: 5 });
    },
    { startTime: 100 },
  );
  expect((await runScenario(Timed)).events[1].result).toEqual({ name: "x", type: "file", size: 2, mtime: 105 });
});

test("filesRead lists what an agent was shown, by any tool, and nothing else", async () => {
  const files = sandbox({ a: "A", b: "B", c: "C", d: "D", e: "E", "f/g": "G" });
  const calls = {
    cat: { path: "./a" },
    read_files: { paths: ["b", "nope"] },
    read_document: { file_path: "c" },
    open: { path: "d" },
    info: { path: "e" },
  };
  const agent = async ({ call }) => {
    for (const [name, args] of [
      ...Object.entries(calls),
      ["cat", { path: "f", recursive: true }],
      ["cat", { path: "f" }],
    ]) {
      await call(`SandboxLocalFileSystem__${name}`, args);
    }
  };
  const { events } = await runScenario(
    world((flow) => flow.env(files).cat({ path: "e" }), { files }),
    { agent },
  );
  expect(filesRead(events, files).map(({ path, content }) => path + content)).toEqual(["aA", "bB", "cC", "dD", "f/gG"]);
});

test("any sequence of writes, moves and deletes that it accepts leaves what a real disk would", () => {
  const path = fc
    .array(fc.constantFrom("a", "b", "__proto__"), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join("/"));
  const steps = fc.array(fc.tuple(fc.constantFrom("write", "write", "mkdir", "mv", "rm"), path, path), {
    maxLength: 25,
    size: "max",
  });
  const scratch = folderOf();
  const property = fc.property(steps, (sequence) => {
    const files = sandbox({});
    const root = mkdtempSync(join(scratch, "case-"));
    for (const [operation, one, two] of sequence) {
      const isIntoFolder = files.exists({ path: two }) && files.info({ path: two }).type === "directory";
      const target = join(
        root,
        operation === "mv" ? two : one,
        operation === "mv" && isIntoFolder ? one.split("/").at(-1) : "",
      );
      const [inSandbox, onDisk] = {
        write: [() => files.writeFile({ path: one, content: two }), () => writeFileSync(target, two)],
        mkdir: [() => files.mkdir({ path: one }), () => mkdirSync(target)],
        mv: [() => files.mv({ path1: one, path2: two }), () => renameSync(join(root, one), target)],
        rm: [() => files.rm({ path: one, recursive: true }), () => rmSync(target, { recursive: true })],
      }[operation];
      try {
        inSandbox();
      } catch {
        continue;
      }
      mkdirSync(dirname(target), { recursive: true });
      onDisk();
    }
    const onDisk = readdirSync(root, { recursive: true }).map((name) =>
      statSync(join(root, name)).isFile() ? `${name}=${readFileSync(join(root, name))}` : `${name}/`,
    );
    const inSandbox = files
      .tree()
      .split("\n")
      .filter(Boolean)
      .map((name) => (name.endsWith("/") ? name : `${name}=${files.cat({ path: name })}`));
    expect(inSandbox.sort()).toEqual(onDisk.sort());
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
});

test("a file's text is that of its bytes, however it was written", () => {
  const piece = fc.constantFrom("a", "é", "😀", "\ud83d", "\ufeff", "\r\n");
  const write = fc.record({ content: fc.string({ unit: piece, maxLength: 3 }), append: fc.boolean() });
  const agrees = fc.property(fc.array(write), (writes) => {
    const files = new SandboxLocalFileSystem();
    for (const args of writes) {
      files.writeFile({ path: "a", ...args });
      expect(files.textOf("a")).toBe(Buffer.from(files.bytesOf("a")).toString());
    }
  });
  fc.assert(agrees, { seed: 7 });
});
