import { basename, dirname, relative } from "node:path";
import { liveWork } from "@are-sim/core";
import { loading } from "../loading.ts";
import { listing, noteReadAtLoad, taskFileAt } from "../scenarios/host-files.ts";
import { collectModuleVariables } from "../scenarios/module-variables.ts";
import type { CallSite } from "./call-sites.ts";
import { faultHere, faultsByFile, runningWatch } from "./episode-watch.ts";
import { observeHostAccess } from "./host-access.ts";

const OWN_FOLDER = new URL(".", import.meta.url).pathname;

/** From now on, this process notices what makes a scenario depend on more than its code, its inputs and its seed. */
export function watchScenarioCode(): void {
  collectModuleVariables();
  observeHostAccess({
    isListening: () => Boolean(runningWatch() ?? loading.file ?? listing.onRead) && !liveWork.getStore(),
    onUnseeded(call, advice, { file }) {
      const watch = runningWatch();
      const message = `the scenario calls ${call}, so the same seed would not give the same verdict; ${advice}`;
      if (watch) watch.onUnseeded(call, file, message);
      else if (loading.file && isUsers(file) && !faultsByFile.has(file)) faultsByFile.set(file, faultHere(message));
    },
    onRead(path, callers) {
      const users = callers.filter(({ file }) => isUsers(file));
      const [nearest] = users;
      if (!nearest || (nearest !== callers[0] && !isReadForUser(path, nearest, callers))) return;
      const stats = taskFileAt(path);
      if (!stats) return;
      const watch = runningWatch();
      if (watch) watch.onRead(path, stats.ctimeMs, nearest);
      // The outermost caller is the module that is loading, whichever helper it reads with.
      else if (loading.file) noteReadAtLoad((users.at(-1) as CallSite).file, path, stats.size);
      else listing.onRead?.(path);
    },
  });
}

function isUsers(file: string): boolean {
  return file.startsWith("/") && !file.includes("/node_modules/") && !file.startsWith(decodeURIComponent(OWN_FOLDER));
}

/** A library that a user's code calls may read the project's data for it, but also code and settings for itself. */
function isReadForUser(path: string, user: CallSite, callers: readonly CallSite[]): boolean {
  const between = callers.slice(0, callers.indexOf(user));
  if (user.isAsync || between.some(({ file }) => file.startsWith("node:internal/modules/esm"))) return false;
  const isInProject = [process.cwd(), dirname(user.file)].some((folder) => !/(^|\/)\./.test(relative(folder, path)));
  return isInProject && !/^(package|tsconfig)\.json$|\.([cm]?[jt]sx?|map|node|wasm)$/.test(basename(path));
}
