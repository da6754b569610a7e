import { fileURLToPath } from "node:url";
import { type LaunchOptions, launchEarly } from "@are-sim/runner/launch";
import type { Flags } from "../arguments/flags.ts";
import type { ChildArguments } from "./child.ts";

export function childLaunchOf(childArguments: ChildArguments): LaunchOptions {
  return {
    script: fileURLToPath(new URL("./child.js", import.meta.url)),
    args: [JSON.stringify(childArguments)],
    readsInput: childArguments.stdout === "for the protocol",
    isStdoutReserved: childArguments.stdout === "for results",
  };
}

/** For a run that names a file of code, and so is sure to need a child. */
export function launchIfNeeded({ scenarioFile = [], agent = [], config, json }: Flags): void {
  if ([...scenarioFile, ...agent].some((name) => /\.m?[jt]s(#[^#/]+)?$/.test(name)))
    launchEarly(childLaunchOf({ config, stdout: json ? "for results" : undefined }));
}
