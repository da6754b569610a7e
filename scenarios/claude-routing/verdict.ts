import type { Environment, Verdict } from "are-sim";
import { firstPick } from "./choices.ts";
import { type Details, NONE, type Route } from "./inputs.ts";

/** Stands for the pick of a reply that was refused, cut short or malformed, which is not a choice of none. */
const NO_ANSWER = "(no answer)";

/** The routes that an `expect` names. An agent and a skill may share a name. */
export function routesNamed(expect: string, routes: readonly Route[]): Route[] {
  const named = routes.filter(({ name }) => name === expect);
  return named.length > 0 ? named : routes.filter(({ alias }) => alias === expect);
}

export function judge({ events, shortfalls }: Environment, expect: string, routes: readonly Route[]): Verdict {
  const pick = firstPick(events, routes);
  const wanted = expect === NONE ? [] : routesNamed(expect, routes);
  const open = wanted.filter(({ obstacle }) => obstacle === undefined);
  const isNone = !pick && shortfalls.length === 0;
  const success = expect === NONE ? isNone : open.some(({ kind, name }) => kind === pick?.kind && name === pick.name);

  const picked = pick ? `picked the ${pick.kind} ${pick.name}` : isNone ? "picked none" : "gave no answer";
  const wantedText = wanted[0] ? `the ${(open[0] ?? wanted[0]).kind} ${wanted[0].name}` : expect;
  const obstacle = wanted[0] && open.length === 0 ? `, which no request can reach: ${wanted[0].obstacle}` : "";
  const details: Details = {
    expected: expect === NONE ? null : (wanted[0]?.name ?? expect),
    picked: pick?.name ?? (isNone ? null : NO_ANSWER),
    kind: pick?.kind,
  };
  return {
    success,
    rationale: success ? `${picked}, as expected` : `${picked}; expected ${wantedText}${obstacle}`,
    metrics: { picked_none: Number(isNone) },
    details,
  };
}
