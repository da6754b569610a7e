import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { SandboxLocalFileSystem } from "are-sim";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { COUNTER_FILE, counts, scenarioSource, serve, workspace } from "../../../../test-support/cli.ts";
import { FAULTY_SCENARIO } from "../../../../test-support/faulty-scenario.ts";
import { descendantsOf, survivorsAmong } from "../../../../test-support/processes.ts";
import { cluster, until } from "../../../../test-support/workers.ts";

const RUN = ["--scenario-file", "s.ts", "--output_dir", "out"];
const LOOP = /the code at s\.ts:\d+ never yielded/;
const faulty = () => workspace({ "s.ts": FAULTY_SCENARIO });
const unjudgedIn = (folder) => folder.episodes().filter(({ status }) => status !== "pass");

async function untilStuck({ child }) {
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
  });
  await vi.waitFor(() => expect(said).toContain("stuck"), 60_000);
}

describe("a scenario's code that never returns", () => {
  test.each([
    ["loop", "constructor", LOOP],
    ["loop", "condition", LOOP],
    ["exec", "tool", LOOP],
    ["chain", "tool", /never yielded/],
    ["hang", "set-up", /while preparing$/],
    ["hang", "tool", /while running, waiting for Counter__bump$/],
    ["hang", "validator", /while judging$/],
  ])("a %s in its %s costs one episode, which --resume finishes", async (FAULT, FAULT_AT, cause) => {
    const folder = faulty();
    const run = await folder.areRun([...RUN, "--repeat", "12", "--timeout", "1"], { FAULT, FAULT_AT });
    expect([run.code, run.stderr]).toEqual([3, expect.not.stringContaining("debugger")]);
    expect(unjudgedIn(folder)).toMatchObject([{ status: "incomplete", rationale: expect.stringMatching(cause) }]);
    expect((await folder.areRun(["--resume", "out", "--timeout", "60"])).code).toBe(0);
  });

  test("a loop in dispose() costs no verdict", async () => {
    const run = await faulty().areRun([...RUN, "--timeout", "1"], { FAULT: "loop", FAULT_AT: "dispose" });
    expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("did not end in time") });
  });

  test("a hang in captureInputs() is named", async () => {
    const run = await faulty().areRun([...RUN, "--timeout", "1"], { FAULT: "hang", FAULT_AT: "capture" });
    expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining("captureInputs() did not end") });
  });

  test("an episode that waits for its model meanwhile gets the time back", async () => {
    const folder = faulty();
    let run;
    const server = await serve(async (request) => {
      if (request.number === 1) await untilStuck(run);
      return counts(request);
    });
    const model = ["-m", "openai/gpt-4o", "--endpoint", server.url];
    run = folder.areRun([...RUN, ...model, "--repeat", "2", "--timeout", "3"], { FAULT: "loop", FAULT_AT: "tool" });
    expect((await run).code).toBe(3);
    expect(unjudgedIn(folder)).toMatchObject([{ rationale: expect.stringMatching(LOOP) }]);
  });

  test.each([
    ["SIGTERM", "run", "validator"],
    ["SIGINT", "run", "load"],
    ["SIGINT", "mcp", "set-up"],
  ])("one %s ends are %s in a loop", async (signal, command, FAULT_AT) => {
    const run = faulty().are([command, ...RUN], { FAULT: "loop", FAULT_AT });
    await untilStuck(run);
    run.child.kill(signal);
    const { code, stdout, stderr } = await run;
    expect([code, stdout + stderr]).toEqual([3, expect.stringMatching(LOOP)]);
  });

  test("SIGTERM ends a call to a program, with all that the program started", async () => {
    const folder = faulty();
    const run = folder.areRun(RUN, { FAULT: "exec", FAULT_AT: "validator" });
    const programs = () => descendantsOf(run.child.pid).filter(({ command }) => /^(sleep|cat)/.test(command));
    await until(() => programs().length === 2);
    const started = programs();
    run.child.kill("SIGTERM");
    expect((await run).code).toBe(3);
    expect(folder.episodes()).toMatchObject([{ status: "incomplete", rationale: expect.stringMatching(LOOP) }]);
    await until(() => survivorsAmong(started).length === 0);
  });

  test.each([
    [
      "a program that leads its own group",
      "await new Promise(setImmediate)",
      `spawnSync("sleep", ["99"], { detached: true })`,
      3,
    ],
    ["a program, with no turn between them", "", `execSync("sleep 99")`, 3],
    ["no program", "", `readFileSync("pipe")`, null],
  ])("the watchdog spares a new server when it ends a wait for %s", async (_, pause, call, code) => {
    const check = `async validate() {
      const server = spawn("sleep", ["99"], { stdio: "ignore" });
      server.unref();
      writeFileSync("pid", String(server.pid));
      ${pause};
      writeSync(2, "stuck");
      return { success: !${call} };
    }`;
    const imports = `import { execSync, spawn, spawnSync } from "node:child_process";
      import { readFileSync, writeFileSync, writeSync } from "node:fs";`;
    const folder = workspace({ "s.ts": imports + scenarioSource("s", check) });
    execFileSync("mkfifo", [folder.at("pipe")]);
    const run = folder.areRun(RUN);
    await untilStuck(run);
    const server = descendantsOf(run.child.pid).filter(({ pid }) => pid === Number(folder.read("pid")));
    onTestFinished(() => void survivorsAmong(server).map(() => process.kill(server[0].pid)));
    run.child.kill("SIGTERM");
    expect([(await run).code, survivorsAmong(server).length]).toEqual([code, 1]);
  });

  test("Ctrl-C, which a terminal sends to the program too, is not taken for that program's failure", async () => {
    const check = `validate() { return { success: !spawnSync("sh", ["-c", "kill -INT $PPID; exit 130"]).status }; }`;
    const folder = workspace({
      "s.ts": `import { spawnSync } from "node:child_process";${scenarioSource("s", check)}`,
    });
    await folder.areRun(RUN);
    expect(folder.episodes()).toMatchObject([{ status: "incomplete" }]);
  });

  test("a call that nothing can end takes the process with it, which says so and can be resumed", async () => {
    const folder = faulty();
    execFileSync("mkfifo", [folder.at("pipe")]);
    const run = folder.areRun(RUN, { FAULT: "read", FAULT_AT: "validator" });
    await untilStuck(run);
    run.child.kill("SIGTERM");
    expect(await run).toMatchObject({ code: null, stderr: expect.stringContaining("a blocking call never returned") });
    expect((await folder.areRun(["--resume", "out"])).code).toBe(0);
  });

  test("a worker that is asked to finish leaves slow code alone", async () => {
    const slow = `validate() { execSync(\`kill \${process.pid}; sleep 3\`); return { success: true }; }`;
    const own = {
      "scenarios/slow.ts": `import { execSync } from "node:child_process";${scenarioSource("slow", slow)}`,
    };
    const site = await cluster(counts, own);
    const worker = await site.worker({ own });
    expect([(await site.submit("-s", "slow")).code, await worker.exit]).toEqual([0, [0, null]]);
  });

  test("a worker outlives a loop, and plays the other episodes", async () => {
    const own = { "scenarios/faulty.ts": FAULTY_SCENARIO };
    const site = await cluster(counts, own);
    const { child } = await site.worker({ own, env: { FAULT: "loop", FAULT_AT: "validator" } });
    expect((await site.submit("-s", "faulty", "--repeat", "12", "--timeout", "1")).code).toBe(3);
    expect(unjudgedIn(site)).toMatchObject([{ rationale: expect.stringMatching(/faulty\.ts:\d+ never yielded/) }]);
    expect(child.exitCode).toBe(null);
  });

  test("slow code that ends within its limit is left alone", async () => {
    const slow = "validate() { for (const end = Date.now() + 1800; Date.now() < end; ); return { success: true }; }";
    const run = await workspace({ "s.ts": scenarioSource("slow", slow) }).areRun(RUN);
    expect([run.code, run.stderr]).toEqual([0, expect.not.stringContaining("debugger")]);
  });
});

test("Ctrl-C never ends the writing of a big run's results, which yields no more than a loop does", async () => {
  const folder = workspace();
  const run = folder.areRun(["--scenario-file", COUNTER_FILE, "--repeat", "400000", "--output_dir", "out"]);
  await vi.waitFor(() => expect(folder.read("out/episodes.jsonl")).not.toBe(""), 60_000);
  run.child.kill("SIGINT");
  expect((await run).code).toBe(3);
  expect(folder.read("out/report.md")).toContain("of 400000 did not pass");
});

describe("a provider", () => {
  const frame = (content) => `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`;
  const endless = (text) => (response) =>
    new Readable({
      read() {
        this.push(text);
      },
    }).pipe(response.writeHead(200));

  test.each([
    ["says nothing", () => {}, "1", /time limit of 1 s ran out while running, waiting for openai\/gpt-4o/],
    ["stops in mid-stream", (response) => response.write(frame("Hm")), "1", /waiting for openai\/gpt-4o/],
    ["never ends its reply", endless(frame("x".repeat(60_000))), "150", /the reply had not ended after 128 MB/],
  ])("that %s gives no verdict, and is named", async (_, answer, timeout, cause) => {
    const server = createServer((_request, response) => answer(response)).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const folder = workspace();
    const model = ["-m", "openai/gpt-4o", "--endpoint", `http://127.0.0.1:${server.address().port}`];
    const run = await folder.areRun(["--scenario-file", COUNTER_FILE, ...RUN.slice(2), ...model, "--timeout", timeout]);
    expect([run.code, folder.episodes()[0].rationale]).toEqual([3, expect.stringMatching(cause)]);
    const { url } = await serve(counts);
    expect((await folder.areRun(["--resume", "out", "--endpoint", url, "--timeout", "60"])).code).toBe(0);
  });
});

test("an agent's command that prints without end is stopped", async () => {
  const folder = workspace({ "s.ts": scenarioSource("s") });
  expect((await folder.areRun([...RUN, "-a", "cmd:yes"])).code).toBe(3);
  expect(folder.episodes()[0].rationale).toBe("the agent's command was stopped when it had printed 256 MB");
});

test("so is a program in Claude Code's place, in the midst of one endless line", async () => {
  const folder = workspace({ "s.ts": scenarioSource("s") });
  folder.write("claude", "#!/bin/sh\nexec tr '\\0' x </dev/zero\n", 0o755);
  expect((await folder.areRun([...RUN, "-a", "claude-code"], { CLAUDE_BIN: folder.at("claude") })).code).toBe(3);
  expect(folder.episodes()).toMatchObject([{ status: "error", rationale: expect.stringContaining("printed 256 MB") }]);
});

test("the file system in memory refuses a write past its limits, and takes one again after a delete", () => {
  const files = new SandboxLocalFileSystem();
  const write = (path, content = "") => files.writeFile({ path, content });
  expect(() => write("huge", new Uint8Array(2 ** 30 + 1))).toThrow("the sandbox is full");
  for (let index = 0; index < 200_000; index++) write(`file-${index}`);
  expect(() => write("more")).toThrow("the sandbox is full (200000 files and folders)");
  expect(() => files.makedirs({ path: "folder" })).toThrow("the sandbox is full");
  write("file-0", "A file that exists may still change.");
  files.rm({ path: "file-1" });
  write("more");
  expect(files.filesUnder()).toHaveLength(200_000);
});
