import { fileURLToPath } from "node:url";

export interface CallSite {
  /** A path, or the name of one of Node's modules. */
  file: string;
  /** It awaits the running code, and is not on the stack itself. */
  isAsync: boolean;
}

/** Who called `callee`, innermost first, through V8's stack trace API. */
export function callersOf(callee: (...args: never[]) => unknown, limit: number): CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {} as { stack: NodeJS.CallSite[] };
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: NodeJS.CallSite[]) => sites, stackTraceLimit: limit });
  Error.captureStackTrace(holder, callee);
  const sites = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites.flatMap((site) => {
    const name = site.getFileName();
    return name ? { file: name.startsWith("file:") ? fileURLToPath(name) : name, isAsync: site.isAsync() } : [];
  });
}
