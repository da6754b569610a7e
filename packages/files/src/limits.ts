const KIB = 2 ** 10;
const MIB = 2 ** 20;

/** The longest string that Node can hold, and so the most that are-sim can have stored as one piece of JSON. */
const LONGEST_STRING = 512 * MIB - 24;

/** The most bytes that each kind of file may have. docs/limits.md states them, and a test holds it to that. */
export const MAX_BYTES = {
  scenarioSource: 64 * MIB,
  cases: 64 * MIB,
  yamlCases: 16 * MIB,
  areFile: 256 * MIB,
  parquetFile: 4096 * MIB,
  parquetRowGroup: 2048 * MIB,
  document: 50 * MIB,
  unpackedDocument: 100 * MIB,
  pdfMemory: 1024 * MIB,
  manifest: MIB,
  settings: 4 * MIB,
  suite: 4 * MIB,
  taskTexts: 64 * MIB,
  agentFolder: 200 * MIB,
  aliasExpansion: 16 * MIB,
  baseline: 64 * MIB,
  taskNote: MIB,
  vaultNote: 4 * MIB,
  skillFile: 256 * KIB,
  skillFolder: 32 * MIB,
  secrets: MIB,
  calibration: 64 * MIB,
  storedJson: LONGEST_STRING,
  trace: 2048 * MIB,
} as const;

/** The most levels. That of JSON leaves room for a trace's record around the deepest value that a tool may return. */
export const MAX_DEPTH = { json: 500, xml: 500, yaml: 100, params: 100 } as const;

export const MAX_CASES = 1_000_000;

/** The parser holds some 300 bytes for each word, mark and space, however few bytes the file spends on it. */
export const MAX_YAML_TOKENS = 5_000_000;

export function sizeText(bytes: number): string {
  const [unit, name] = bytes >= KIB * MIB ? [KIB * MIB, "GiB"] : bytes >= MIB ? [MIB, "MiB"] : [KIB, "KiB"];
  return `${Number((bytes / unit).toFixed(2))} ${name}`;
}
