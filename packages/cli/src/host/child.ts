// The process in which a command runs its user's code.
import { createRedactor, GuestLine, RunEmitter } from "@are-sim/runner";
import { serveParent } from "@are-sim/runner/processes";
import { guardConsole, hideSecrets, reserveStdout, type StdoutPurpose } from "../terminal/output.ts";
import { hostOf } from "./host.ts";
import { performer, TASKS } from "./tasks.ts";

export interface ChildArguments {
  config?: string;
  stdout?: StdoutPurpose;
}

const { config, stdout }: ChildArguments = JSON.parse(process.argv.splice(2)[0] ?? "{}");
guardConsole();
hideSecrets(createRedactor(process.env));
if (stdout) reserveStdout(stdout);

const line = new GuestLine();
const emitter = new RunEmitter();
const perform = performer(() => undefined, new AbortController().signal, emitter.warn);
serveParent({
  hostFor: (env) => hostOf({ config, env, emitter, line, perform }),
  tasks: Object.fromEntries(Object.entries(TASKS).map(([name, { run }]) => [name, run])),
  line,
});
