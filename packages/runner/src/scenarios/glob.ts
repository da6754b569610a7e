const WILDCARDS: Record<string, string> = { "*": ".*", "?": "." };

export function isGlob(text: string): boolean {
  return /[*?]/.test(text);
}

/** `*` is any text and `?` any character. Ids are no paths, so slashes, dots and brackets are only themselves. */
export function globTest(pattern: string): (id: string) => boolean {
  const source = pattern.replace(/\*+|[?\\^$.+()[\]{}|/]/g, (mark) => WILDCARDS[mark[0] as string] ?? `\\${mark}`);
  const expression = new RegExp(`^${source}$`, "su");
  return (id) => expression.test(id);
}
