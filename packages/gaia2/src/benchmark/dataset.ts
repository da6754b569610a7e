export const CAPABILITIES = ["execution", "search", "adaptability", "time", "ambiguity"];

/** Where a benchmark's files are: `path` on this machine, or else `hub`. With both, `hub` has the apps of traces. */
export interface DatasetSpec {
  path?: string;
  hub?: string;
  /** With `path`, the one config of `hub` to look in. */
  hubConfig?: string;
  revision?: string;
  split?: string;
  /** For each config. */
  limit?: number;
}

/** Gives the files of a dataset by name, so that none is in memory longer than its episode. */
export interface Dataset {
  /** What runs when no config is named. `undefined` stands for a dataset that is not split into configs. */
  defaultConfigs: readonly (string | undefined)[];
  /** The names of a config's files. It throws if there are none. */
  list(config: string | undefined): Promise<string[]>;
  pathOf(name: string): string;
  /** Whether a file that was listed once needs the hub again, since the cache has lost it. */
  needsHub?(name: string): boolean;
}
