/** What one call may use. */
export interface SandboxLimits {
  memoryMiB: number;
  /** Threads count too. */
  processes: number;
  /** How much the writable folder may grow. */
  diskMiB: number;
  /** How many files and folders it may gain. */
  files: number;
  /** A call that writes is stopped when the workspace's disk has less than this free. */
  reserveMiB: number;
  /** For each of stdout and stderr. */
  outputBytes: number;
}

export const DEFAULT_LIMITS: SandboxLimits = {
  memoryMiB: 1024,
  processes: 128,
  diskMiB: 1024,
  files: 100_000,
  reserveMiB: 512,
  outputBytes: 20_000,
};

const MIB = 1024 * 1024;

/** The throwaway folder lives in memory, so it gets a share of that. */
export const throwawayBytes = ({ memoryMiB }: SandboxLimits): number => (memoryMiB * MIB) / 4;
