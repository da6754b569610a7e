import { posix } from "node:path";
import { SandboxLocalFileSystem, type World } from "@are-sim/core";
import * as z from "zod";

export const downloadFolder = z.string().default("Downloads/").describe("A folder of the file app.");

/** A file of the episode's file app, as its name and its bytes in base64. */
export function readAttachment(world: World, path: string): [name: string, content: string] {
  if (path === "") throw new Error("an attachment's path is empty; leave it out to attach nothing");
  return [posix.basename(path), Buffer.from(filesOf(world).bytesOf(path)).toString("base64")];
}

/** Returns the path of the new file. */
export function saveAttachment(world: World, folder: string, name: string, content: string): string {
  // The sender chose the name, so it must not choose the folder too.
  const path = posix.join(folder, posix.basename(name));
  filesOf(world).writeFile({ path, content: Buffer.from(content, "base64") });
  return path;
}

function filesOf(world: World): SandboxLocalFileSystem {
  const files = world.findApp(SandboxLocalFileSystem);
  if (!files) throw new Error("attachments need a file app, and this scenario has none");
  return files;
}
