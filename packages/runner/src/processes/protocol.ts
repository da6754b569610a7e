import { readSync, writeSync } from "node:fs";
import type { Env } from "@are-sim/agents";
import type { Json, Spent } from "@are-sim/core";
import type { RunPlan } from "../plan.ts";
import type { Job, Played } from "../player.ts";

/** The descriptors that a child has beside its standard streams. Node's own IPC is left to whatever a user's code does. */
export const TO_PARENT = 3;
export const FROM_PARENT = 4;
const MARKER = 5;

export const BEAT_MS = 100;

/** A piece of work for a child: an episode, or a task such as listing a file's scenarios. */
export interface SentAssignment {
  key: number;
  task: string;
  args: unknown;
}

/** Something that a piece of work says to, or asks of, whoever ordered it. */
export interface ChildReport {
  key: number;
  name: string;
  args: unknown;
}

/** What a child was last given is left out, since most episodes share their run and their inputs. */
export interface EpisodeOrder extends Omit<Job, "inputs"> {
  run?: { plan: RunPlan; env: Env };
  inputs?: Json;
  folder: string;
  spent?: Spent;
}

/** Whose code a child is running. It is kept in a file, which the parent can read when the child has stopped answering. */
export interface Marker {
  key: number;
  /** Once an episode has begun. */
  phase?: string;
  tool?: string;
}

const MARKER_BYTES = 256;

export function writeMarker({ key, phase = "", tool = "" }: Marker): void {
  try {
    writeSync(MARKER, `${key}\t${phase}\t${tool}\n`, 0);
  } catch {
    // With a full disk there is none, and the parent finds the cause of a fault by playing each episode alone.
  }
}

export function readMarker(descriptor: number): Marker {
  const bytes = Buffer.alloc(MARKER_BYTES);
  const [line = ""] = bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, MARKER_BYTES, 0)).split("\n");
  const [key, phase, tool] = line.split("\t");
  return { key: Number(key), phase: phase || undefined, tool: tool || undefined };
}

/** JSON cannot hold bytes. */
export type SentPlayed = Omit<Played, "artifacts"> & { artifacts: [name: string, content: string, isText: boolean][] };

export function toSentPlayed(played: Played): SentPlayed {
  const artifacts = Object.entries(played.artifacts).map(([name, content]): SentPlayed["artifacts"][0] =>
    typeof content === "string" ? [name, content, true] : [name, Buffer.from(content).toString("base64"), false],
  );
  return { ...played, artifacts };
}

export function fromSentPlayed(sent: SentPlayed): Played {
  const artifacts = sent.artifacts.map(([name, content, isText]) => [
    name,
    isText ? content : Buffer.from(content, "base64"),
  ]);
  return { ...sent, artifacts: Object.fromEntries(artifacts) };
}
