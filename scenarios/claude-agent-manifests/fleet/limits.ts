const MIB = 2 ** 20;

export const LIMITS = {
  /** Claude Code itself skips a larger file. */
  fileBytes: MIB,
  fleetBytes: 128 * MIB,
  files: 10_000,
  /** Files and folders of every kind, so that a wrong folder such as `/` is refused early. */
  folderEntries: 100_000,
  folderDepth: 32,
  frontmatterCharacters: 128 * 1024,
  yamlAliases: 100,
  /** For an earlier audit.json and the file of dismissed findings. */
  jsonBytes: 128 * MIB,
} as const;
