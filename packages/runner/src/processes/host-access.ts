import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type CallSite, callersOf } from "./call-sites.ts";

export interface AccessListener {
  /** Whether the running code is of interest. Finding a caller takes a few microseconds. */
  isListening(): boolean;
  onUnseeded(call: string, advice: string, caller: CallSite): void;
  onRead(path: string, callers: readonly CallSite[]): void;
}

/** A built-in such as `Array.from` may stand between a function and the code that uses it. */
const NEAREST_CALLERS = 3;
const ALL_CALLERS = 64;
const CLOCK_ADVICE = "take the time from this.world.now or env.now, and measure real time with performance.now()";

/** Reports uses of the real clock, of `Math.random` and of files, and changes none. Only for a process of our own. */
export function observeHostAccess(listener: AccessListener): void {
  let isReporting = false;
  const observed = <Target extends object>(target: Target, limit: number, reportOf: ReportOf): Target => {
    const notice = (trap: (...args: never[]) => unknown, args: unknown[], isNew: boolean): void => {
      const report = !isReporting && listener.isListening() && reportOf(args, isNew);
      if (!report) return;
      isReporting = true;
      try {
        report(callersOf(trap, limit));
      } finally {
        isReporting = false;
      }
    };
    const apply = (original: Target, self: unknown, args: unknown[]): unknown => {
      notice(apply, args, false);
      return Reflect.apply(original as () => unknown, self, args);
    };
    const construct = (original: Target, args: unknown[], newTarget: object): object => {
      notice(construct, args, true);
      return Reflect.construct(original as () => unknown, args, newTarget as () => unknown);
    };
    return new Proxy(target, { apply, construct });
  };
  const unseeded =
    (call: string, advice: string): Report =>
    ([caller]) =>
      caller && listener.onUnseeded(call, advice, caller);
  const read = (given: unknown): Report | undefined => {
    const path = given instanceof URL && given.protocol === "file:" ? fileURLToPath(given) : given;
    return typeof path === "string" ? (callers) => listener.onRead(resolve(path), callers) : undefined;
  };

  Math.random = observed(Math.random, NEAREST_CALLERS, () =>
    unseeded("Math.random()", "draw from this.world.random() in an app, or from this.seed"),
  );
  Date.now = observed(Date.now, NEAREST_CALLERS, () => unseeded("Date.now()", CLOCK_ADVICE));
  globalThis.Date = observed(Date, NEAREST_CALLERS, (args, isNew) =>
    isNew && args.length > 0 ? undefined : unseeded(isNew ? "new Date()" : "Date()", CLOCK_ADVICE),
  );
  Date.prototype.constructor = Date;

  const observeAll = (owner: object, names: readonly string[], reportOf: ReportOf): void => {
    const functions = owner as Record<string, object>;
    for (const name of names) functions[name] = observed(functions[name] as object, ALL_CALLERS, reportOf);
  };
  const readsFirst: ReportOf = ([path]) => read(path);
  const opensToRead: ReportOf = ([path, flags]) => (isForReading(flags) ? read(path) : undefined);
  observeAll(fs, ["readFile", "readFileSync", "createReadStream", "copyFile", "copyFileSync"], readsFirst);
  observeAll(fs.promises, ["readFile", "copyFile"], readsFirst);
  observeAll(fs, ["open", "openSync"], opensToRead);
  observeAll(fs.promises, ["open"], opensToRead);
  syncBuiltinESMExports();
}

type Report = (callers: readonly CallSite[]) => unknown;
type ReportOf = (args: unknown[], isNew: boolean) => Report | undefined;

function isForReading(flags: unknown): boolean {
  if (typeof flags === "number") return (flags & fs.constants.O_WRONLY) === 0;
  return typeof flags !== "string" || flags.startsWith("r");
}
