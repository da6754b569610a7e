import { groupBy } from "../group-by.ts";
import type { Holder } from "../policy/stored.ts";
import { compareText, some } from "../text.ts";
import { addedBy, FREED, gainsOf, liftedFrom } from "./gains.ts";
import { SESSION } from "./holders.ts";

/** What one file allows that it did not, and the other way round. */
export interface Change {
  path: string;
  gained: string[];
  lost: string[];
  /** Another model is no widening. */
  model?: { from: string | null; to: string | null };
  /** Where the agent or the skill was. */
  movedFrom?: string;
}

/** The widenings come first. */
export function changesBetween(before: readonly Holder[], after: readonly Holder[]): Change[] {
  const own = (holders: readonly Holder[]): Holder[] => holders.filter((holder) => !isSession(holder));
  const all = [...ownChanges(own(before), own(after)), ...sessionChanges(before, after)];
  return [...groupBy(all, ({ path }) => path).values()]
    .map((same) => ({
      ...(same[0] as Change),
      gained: [...new Set(same.flatMap(({ gained }) => gained))],
      lost: [...new Set(same.flatMap(({ lost }) => lost))],
    }))
    .filter(({ gained, lost, model, movedFrom }) => gained.length + lost.length > 0 || model || movedFrom)
    .sort((a, b) => Number(b.gained.length > 0) - Number(a.gained.length > 0) || compareText(a.path, b.path));
}

/** Like `gained Write, Bash; lost Grep; model haiku to opus`, with up to `limit` grants in each list. */
export function describeChange({ gained, lost, model, movedFrom }: Change, limit = Number.POSITIVE_INFINITY): string {
  const listed = (verb: string, grants: readonly string[], isFreed: boolean): string | false => {
    const own = grants.filter((grant) => grant.startsWith(FREED) === isFreed).map((grant) => grant.replace(FREED, ""));
    return own.length > 0 && `${verb} ${some(own, limit)}`;
  };
  return [
    listed("gained", gained, false),
    listed("is no longer bound by", gained, true),
    listed("lost", lost, false),
    listed("is now bound by", lost, true),
    model && `model ${model.from ?? "unset"} to ${model.to ?? "unset"}`,
    movedFrom && `moved from ${movedFrom}`,
  ]
    .filter(Boolean)
    .join("; ");
}

export function isSession({ id }: Holder): boolean {
  return id.split(" ", 1)[0] === SESSION;
}

/** An agent, a skill or a command is held against what went by its name, wherever that lay. */
function* ownChanges(before: readonly Holder[], after: readonly Holder[]): Generator<Change> {
  const pathsNow = new Set(after.map(({ path }) => path));
  const earlierAt = new Map(before.map((holder) => [holder.path, holder]));
  const gone = groupBy(
    before.filter(({ path }) => !pathsNow.has(path)),
    ({ id }) => id,
  );
  for (const { path, id, grants, model = null } of after) {
    const was = earlierAt.get(path) ?? gone.get(id)?.shift();
    const change: Change = { path, ...difference(was?.grants, grants) };
    if (was?.grants && grants && (was.model ?? null) !== model) change.model = { from: was.model ?? null, to: model };
    if (was && was.path !== path) change.movedFrom = was.path;
    yield change;
  }
  for (const { path, grants } of [...gone.values()].flat()) yield { path, ...difference(grants, undefined) };
}

/** What does not load can do nothing, so its restrictions are neither lifted nor imposed. */
function difference(before: string[] | undefined, after: string[] | undefined): Pick<Change, "gained" | "lost"> {
  if (before && after) return { gained: gainsOf(before, after), lost: gainsOf(after, before) };
  return { gained: addedBy(after ?? [], []), lost: addedBy(before ?? [], []) };
}

/** The session's files add up, so a rule that moves from one to another changes nothing. */
function* sessionChanges(before: readonly Holder[], after: readonly Holder[]): Generator<Change> {
  const [earlier, later] = [before, after].map((holders) => groupBy(holders.filter(isSession), ({ id }) => id));
  for (const id of new Set([...(earlier?.keys() ?? []), ...(later?.keys() ?? [])])) {
    const [was, is] = [earlier?.get(id) ?? [], later?.get(id) ?? []];
    const [had, has] = [was.flatMap(({ grants = [] }) => grants), is.flatMap(({ grants = [] }) => grants)];
    for (const { path, grants = [] } of is) yield { path, gained: addedBy(grants, had), lost: liftedFrom(grants, had) };
    for (const { path, grants = [] } of was)
      yield { path, gained: liftedFrom(grants, has), lost: addedBy(grants, has) };
  }
}
