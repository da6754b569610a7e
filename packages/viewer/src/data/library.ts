import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "@are-sim/core";
import QuickLRU from "quick-lru";
import type { EpisodeRef, RunSummary } from "../api.ts";
import { Refusal } from "../refusal.ts";
import { findRuns } from "./find-runs.ts";
import { phaseOf, type RunProgress } from "./phase.ts";
import { fileIn } from "./run-files.ts";
import { RunReader } from "./run-reader.ts";
import type { ListedEpisode } from "./summaries.ts";
import { TraceReader } from "./trace-reader.ts";

export interface OpenEpisode extends ListedEpisode {
  run: RunReader;
  trace: TraceReader;
}

/** The runs in a folder, as they are now. It reads again only what has changed. */
export class Library {
  readonly #folder: string;
  readonly #runs = new QuickLRU<string, RunReader>({ maxSize: 16 });
  readonly #traces = new QuickLRU<string, TraceReader>({ maxSize: 8 });
  /** Of all the runs at rest, since a list needs no more of them. */
  readonly #summaries = new Map<string, { stamp: string; summary: RunSummary }>();
  #ids = new Set<string>();

  constructor(folder: string) {
    this.#folder = resolve(folder);
  }

  /** The folder may be made only later, by the first run. */
  get root(): string {
    return existsSync(this.#folder) ? realpathSync(this.#folder) : this.#folder;
  }

  /** Newest first. */
  list(): RunSummary[] {
    const { root } = this;
    this.#ids = new Set(findRuns(root));
    return Array.from(this.#ids, (id) => {
      const phase = phaseOf(join(root, id));
      const known = this.#summaries.get(id);
      if (known?.stamp === phase.stamp) return known.summary;
      const { summary } = this.#open(id, join(root, id), phase);
      if (phase.state !== "running") this.#summaries.set(id, { stamp: phase.stamp, summary });
      return summary;
    }).sort((a, b) => b.startedAt.localeCompare(a.startedAt) || b.id.localeCompare(a.id));
  }

  /** An id is only ever looked up among those that were found, so none can name another place. */
  run(id: string): RunReader {
    const { root } = this;
    if (!this.#ids.has(id)) this.#ids = new Set(findRuns(root));
    if (!this.#ids.has(id) || !existsSync(join(root, id))) throw new Refusal(404, `there is no run "${id}"`);
    return this.#open(id, join(root, id), phaseOf(join(root, id)));
  }

  episode({ run: id, number }: EpisodeRef): OpenEpisode {
    const run = this.run(id);
    const episode = run.episodes[number - 1];
    if (!episode) throw new Refusal(404, `the run "${id}" has no episode ${number}`);
    return { ...episode, run, trace: this.#traceOf(run, episode) };
  }

  #open(id: string, path: string, phase: RunProgress): RunReader {
    const known = this.#runs.get(path);
    if (known?.isCurrent(phase)) {
      known.catchUp();
      return known;
    }
    const reader = new RunReader(id, path, phase);
    this.#runs.set(path, reader);
    return reader;
  }

  #traceOf(run: RunReader, { row: { trace: name } }: ListedEpisode): TraceReader {
    const fresh = new TraceReader();
    if (!name) return fresh;
    try {
      const file = fileIn(run.path, name);
      if (!file) throw new Error(`${name} is missing`);
      const known = this.#traces.get(file.path);
      const reader = known?.follows(file) && known.error === undefined ? known : fresh;
      reader.catchUp(file);
      this.#traces.set(file.path, reader);
      return reader;
    } catch (error) {
      fresh.error = messageOf(error);
      return fresh;
    }
  }
}
