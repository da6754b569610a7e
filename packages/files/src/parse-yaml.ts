import { parseYamlDocument } from "./yaml-document.ts";

export interface YamlOptions {
  /** With `failsafe`, every scalar is text. */
  schema?: "core" | "failsafe";
  /** Whether `<<` merges mappings. */
  merge?: boolean;
  /** Whether tags such as `!!set` and `!!binary` have their meaning. */
  resolveKnownTags?: boolean;
  /** The most text that aliases may add. */
  maxAliasBytes?: number;
}

export interface ParsedYaml {
  /** What could be read, even if there are errors. */
  value: unknown;
  errors: { code: string; message: string; offset: number }[];
}

/** YAML 1.2 as a plain value. It throws if the text is nested too deep, or its aliases expand too far. */
export function parseYaml(text: string, options: YamlOptions = {}): ParsedYaml {
  const document = parseYamlDocument(text, options);
  return {
    value: document.toJS(),
    errors: document.errors.map(({ code, message, pos }) => ({ code, message, offset: pos[0] })),
  };
}
