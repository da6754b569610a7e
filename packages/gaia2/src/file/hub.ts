import { hash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { AreError, messageOf, SetupError } from "@are-sim/core";
import { MAX_BYTES, parseJson, reading, readText, shaped } from "@are-sim/files";
import * as z from "zod";
import { hubAccess, offlineVariable } from "./hub-access.ts";

/** Where on this machine the contents for a path of the sandbox lie, if anywhere. */
export type FindContents = (path: string) => string | undefined | Promise<string | undefined>;

export interface HubDataset {
  /** `OWNER/NAME`. */
  dataset: string;
  revision?: string;
}

/** A file on the hub. Its `version` changes when its contents do. */
export interface HubFile {
  path: string;
  version: string;
}

const FOLDER_URL = /^hf:\/\/datasets\/([\w-][\w.-]*\/[\w-][\w.-]*)(?:@([^/]+))?(?:\/(.*?))?\/?$/;

/** Downloads from `hf://datasets/OWNER/NAME/FOLDER` only what is asked for. */
export function hubFolder(url: string): FindContents {
  const [, dataset, revision, folder] = FOLDER_URL.exec(url) ?? [];
  if (!dataset) throw new SetupError(`${url} is not of the form hf://datasets/OWNER/NAME/FOLDER`);
  let listing: Map<string, HubFile> | undefined;
  return async (path) => {
    listing ??= new Map((await listHubFiles({ dataset, revision }, folder)).map((file) => [file.path, file]));
    const file = listing.get(folder ? `${folder}/${path}` : path);
    return file && downloadHubFile({ dataset, revision }, file);
  };
}

const listingShape = z.array(z.object({ path: z.string(), version: z.string() }));

/** Offline, it gives the folder as it was last seen. */
export async function listHubFiles(source: HubDataset, folder?: string): Promise<HubFile[]> {
  const { dataset, revision = "main" } = source;
  const cached = cachePath(`${hash("sha256", JSON.stringify([dataset, revision, folder]))}.listing`);
  if (offlineVariable() && existsSync(cached))
    return reading(cached, () => shaped(listingShape, parseJson(readText(cached, MAX_BYTES.areFile))));
  const files = await askHub(source, folder ?? "the list of files", async ({ listFiles }, connection) => {
    const listed: HubFile[] = [];
    for await (const { type, path, oid } of listFiles({ ...connection, path: folder, recursive: true }))
      if (type === "file") listed.push({ path, version: oid ?? randomUUID() });
    return listed;
  });
  // A cache that is full and read-only still serves this run.
  await store(cached, JSON.stringify(files)).catch(() => {});
  return files;
}

/** Returns where it lies in the cache. */
export async function downloadHubFile(source: HubDataset, { path, version }: HubFile): Promise<string> {
  const cached = cachePath(hash("sha256", JSON.stringify([source.dataset, path, version])));
  if (existsSync(cached)) return cached;
  return askHub(source, path, async ({ downloadFile }, connection) => {
    const blob = await downloadFile({ ...connection, path });
    if (!blob) throw new Error(`${path} is listed, but is not there`);
    return store(cached, blob.size === 0 ? "" : blob.stream());
  });
}

export function cachePath(name: string): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "are-sim/hub", name);
}

/** Whole or not at all, so that a download which broke off is never taken for the file. */
export async function store(path: string, content: string | AsyncIterable<Uint8Array>): Promise<string> {
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, content);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  return path;
}

async function askHub<Answer>(
  { dataset, revision }: HubDataset,
  wanted: string,
  ask: (hub: Client, connection: Parameters<Client["listFiles"]>[0]) => Promise<Answer>,
): Promise<Answer> {
  const offline = offlineVariable();
  if (offline)
    throw new SetupError(`${offline} is set, and the cache lacks ${wanted} of ${dataset}; run once without it`);
  const { listFiles, downloadFile } = await import("@huggingface/hub");
  const { loginAdvice, ...access } = hubAccess();
  try {
    const repo = { type: "dataset", name: dataset } as const;
    return await ask({ listFiles, downloadFile }, { repo, revision, ...access });
  } catch (cause) {
    if (cause instanceof AreError) throw cause;
    const { statusCode, cause: inner } = cause as Error & { statusCode?: number };
    const hint = statusCode === 401 || statusCode === 403 ? `; check its name, and ${loginAdvice}` : "";
    throw new SetupError(`cannot get ${dataset} from the Hugging Face hub: ${messageOf(inner ?? cause)}${hint}`, {
      cause,
    });
  }
}

type Client = Pick<typeof import("@huggingface/hub"), "listFiles" | "downloadFile">;
