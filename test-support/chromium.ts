import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Starts the Chromium that `CHROMIUM_BIN` names, or else the one on the PATH. */
export function launchChromium(): Promise<Browser> {
  const { PATH = "", CHROMIUM_BIN } = process.env;
  const onPath = PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = CHROMIUM_BIN ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Chromium is not on the PATH: install it, or set CHROMIUM_BIN");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
