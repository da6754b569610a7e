const chores = new Set<() => Promise<void>>();

/** Has `chore` done before the command ends. Returns a way to take it back. */
export function beforeExit(chore: () => Promise<void>): () => void {
  chores.add(chore);
  return () => void chores.delete(chore);
}

/** Ends the process with its exit code, whatever timers or sockets are still open. */
export async function exit(): Promise<never> {
  await Promise.all(Array.from(chores, (chore) => chore()));
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit();
}
