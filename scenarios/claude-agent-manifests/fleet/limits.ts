import { MAX_BYTES } from "are-sim/files";

const MIB = 2 ** 20;

export const LIMITS = {
  /** Claude Code itself skips a larger file. */
  fileBytes: MAX_BYTES.manifest,
  fleetBytes: 128 * MIB,
  files: 10_000,
  /** Files and folders of every kind, so that a wrong folder such as `/` is refused early. */
  folderEntries: 100_000,
  folderDepth: 32,
  /** Claude Code skips a larger SKILL.md. */
  skillBytes: 1_000_000,
  /** For the files of a set-up that are not agents. */
  setupFileBytes: MAX_BYTES.settings,
  /** Where plugins, and the skills and instructions of subfolders, are looked for. */
  searchDepth: 3,
  searchedFolders: 2000,
  /** The paths in one file that are looked up. */
  namedPaths: 500,
  frontmatterCharacters: 128 * 1024,
  /** For the dismissed findings, and an earlier run's audit.json and results.json. */
  jsonBytes: MAX_BYTES.storedJson,
} as const;
