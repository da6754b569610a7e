/** Text from a user or a model, made to show as it is on one line or in a table cell. */
export function inline(text: string): string {
  // An underscore inside a word starts no emphasis, and names are full of them.
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<>|&~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
}

/** Text from a user or a model as a block that it cannot break out of. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}text\n${text.trimEnd()}\n${fence}`;
}

/** The first row is the header. */
export function table(rows: readonly (readonly string[])[]): string {
  const [header = [], ...body] = rows.map((row) => row.map(inline));
  return [header, header.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
