import { createRedactor } from "@are-sim/agents";
import { messageOf } from "@are-sim/core";
import {
  type Case,
  type CaseChoice,
  type ListedCase,
  type LoadedScenario,
  listCases,
  type RunSettings,
  type ScenarioLoader,
  StoredRun,
  scenarioSource,
} from "@are-sim/runner";
import { type Assignment, LOAD_SECONDS } from "@are-sim/runner/processes";
import { type LoadedConfig, readConfig } from "../config/read-config.ts";
import { isAreFile, loadFile } from "../scenarios/load-file.ts";
import { findScenario, mayLoadCode, type Selection, selectScenarios } from "../scenarios/select.ts";

export interface TaskContext {
  signal: AbortSignal;
  warn(message: string): void;
  /** Hands over a part of the result before the rest. */
  tell(name: string, part: unknown): void;
}

/** A scenario, as a process that has not loaded it knows it. */
export interface Found extends Pick<LoadedScenario, "id" | "file" | "code"> {
  description: string;
}

interface Listing {
  scenarios: readonly Pick<Found, "id" | "file">[];
  choice: CaseChoice;
  timeoutSeconds: number;
}

interface CommandTask<Args, Result> {
  /** If so, it is done in a child process. */
  mayRunUsersCode(args: Args): boolean;
  run(args: Args, context: TaskContext): Promise<Result>;
}

const task = <Args, Result>(
  mayRunUsersCode: (args: Args) => boolean,
  run: CommandTask<Args, Result>["run"],
): CommandTask<Args, Result> => ({
  mayRunUsersCode,
  run,
});
const hasModule = (files: readonly (string | undefined)[]): boolean => files.some((file) => file && !isAreFile(file));
const listsModule = ({ scenarios }: Listing): boolean => hasModule(scenarios.map(({ file }) => file));

/** All that a command does with a user's code, apart from playing episodes. Arguments and results are plain JSON. */
export const TASKS = {
  config: task(
    () => true,
    (path: string, { signal }): Promise<LoadedConfig> => readConfig(path, signal),
  ),

  select: task(mayLoadCode, async (selection: Selection, { signal }) =>
    (await selectScenarios(selection, signal)).map(foundOf),
  ),

  describe: task(
    ({ files }: { files: readonly string[]; required: readonly string[] }) => hasModule(files),
    async ({ files, required }, { signal, warn }) => {
      const found: Found[] = [];
      for (const file of files) {
        try {
          found.push(...(await loadFile(file, signal)).map(foundOf));
        } catch (error) {
          if (required.includes(file)) throw error;
          warn(messageOf(error));
        }
      }
      return found;
    },
  ),

  list: task(listsModule, list),

  restore: task(
    ({ cases, movedTo }: { cases: readonly Case[]; path: string; movedTo: readonly string[] }) =>
      hasModule(cases.map(({ file }) => file)) ||
      mayLoadCode({ ids: [...new Set(cases.map(({ scenario }) => scenario))], files: movedTo }),
    async ({ cases, path, movedTo }, { signal }) => {
      const moved = movedTo.length > 0 ? await selectScenarios({ ids: [], files: movedTo }, signal) : [];
      const load: ScenarioLoader = async (wanted) =>
        moved.find(({ id }) => id === wanted.scenario) ?? findScenario(wanted, signal);
      return scenarioSource(load).restore(cases, new StoredRun(path));
    },
  ),

  check: task<Listing & { settings: RunSettings }, void>(listsModule, async (args, context) => {
    const { checkCases } = await import("../scenarios/check-cases.ts");
    for await (const checked of checkCases(await list(args, context), args.settings, context))
      context.tell("checked", checked);
  }),
};

type Tasks = typeof TASKS;

export type Perform = <Name extends keyof Tasks>(
  name: Name,
  args: Parameters<Tasks[Name]["run"]>[0],
  options?: { signal?: AbortSignal; handlers?: Record<string, (part: never) => void> },
) => ReturnType<Tasks[Name]["run"]>;

function foundOf({ id, file, code, scenario }: LoadedScenario): Found {
  return { id, file, code, description: scenario.description ?? "" };
}

async function list(
  { scenarios, choice, timeoutSeconds }: Listing,
  { signal, warn }: TaskContext,
): Promise<ListedCase[]> {
  const loaded: LoadedScenario[] = [];
  for (const { id, file } of scenarios) loaded.push(await findScenario({ scenario: id, file }, signal));
  const cases: ListedCase[] = [];
  const context = { redact: createRedactor(process.env), signal, warn, timeoutSeconds };
  for await (const listed of listCases(loaded, choice, context)) cases.push(listed);
  return cases;
}

/** `inChild` does a task in another process. Where it gives nothing, or no user's code is involved, it is done here. */
export function performer(
  inChild: (work: Assignment) => Promise<unknown> | undefined,
  given: AbortSignal,
  warn: TaskContext["warn"],
): Perform {
  return ((name, args, { signal = given, handlers = {} } = {}) => {
    const { mayRunUsersCode, run } = TASKS[name];
    const { timeoutSeconds: limitSeconds = LOAD_SECONDS } = args as { timeoutSeconds?: number };
    const work = { task: name, argsFor: () => args, signal, limitSeconds, handlers: { ...handlers, warn } };
    const tell: TaskContext["tell"] = (kind, part) => handlers[kind]?.(part as never);
    return (mayRunUsersCode(args as never) && inChild(work)) || run(args as never, { signal, warn, tell });
  }) as Perform;
}
