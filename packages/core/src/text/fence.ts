/** Backticks that nothing in the text can close. */
export function fenceFor(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}
