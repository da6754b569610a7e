import { hash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { AreError, messageOf, SetupError } from "@are-sim/core";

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

export function listHubFiles(source: HubDataset, folder?: string): Promise<HubFile[]> {
  return askHub(source, async ({ listFiles }, connection) => {
    const files: HubFile[] = [];
    for await (const { type, path, oid } of listFiles({ ...connection, path: folder, recursive: true }))
      if (type === "file") files.push({ path, version: oid ?? randomUUID() });
    return files;
  });
}

/** Returns where it lies in the cache. */
export async function downloadHubFile(source: HubDataset, { path, version }: HubFile): Promise<string> {
  const cached = cachePath(hash("sha256", JSON.stringify([source.dataset, path, version])));
  if (existsSync(cached)) return cached;
  return askHub(source, async ({ downloadFile }, connection) => {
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
  ask: (hub: Client, connection: Parameters<Client["listFiles"]>[0]) => Promise<Answer>,
): Promise<Answer> {
  const { HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE = "" } = process.env;
  if (/^(1|on|true|yes)$/i.test(HF_HUB_OFFLINE))
    throw new SetupError(`${dataset} is on the Hugging Face hub, and HF_HUB_OFFLINE is set`);
  const { listFiles, downloadFile } = await import("@huggingface/hub");
  const hubUrl = HF_ENDPOINT?.replace(/\/$/, "") || undefined;
  try {
    const repo = { type: "dataset", name: dataset } as const;
    return await ask({ listFiles, downloadFile }, { repo, revision, hubUrl, accessToken: HF_TOKEN });
  } catch (cause) {
    if (cause instanceof AreError) throw cause;
    const { statusCode, cause: inner } = cause as Error & { statusCode?: number };
    const hint = statusCode === 401 || statusCode === 403 ? "; check its name, and set HF_TOKEN if it is gated" : "";
    throw new SetupError(`cannot get ${dataset} from the Hugging Face hub: ${messageOf(inner ?? cause)}${hint}`, {
      cause,
    });
  }
}

type Client = Pick<typeof import("@huggingface/hub"), "listFiles" | "downloadFile">;
