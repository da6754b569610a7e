const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*["'](\.{1,2}\/[^"'\n]*)["']/g;

/** The relative paths that a module's imports spell out. */
export function relativeImportsIn(source: string): string[] {
  return Array.from(source.matchAll(RELATIVE_IMPORT), ([, specifier = ""]) => specifier);
}
