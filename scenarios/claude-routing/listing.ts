import type { Inputs, Route } from "./inputs.ts";

/** Claude Code's own agents that compete for everyday work, described in our words. */
export const BUILT_IN_ROUTES: readonly Route[] = Object.entries({
  "general-purpose": "Takes on any task of several steps, such as research or a search through code. (Tools: *)",
  Explore: "Finds files and code across a codebase, and changes nothing. (Tools: those that only read)",
  Plan: "Works out a plan for an implementation, and changes nothing. (Tools: those that only read)",
}).map(([name, text]) => ({ kind: "agent", name, line: `- ${name}: ${text}`, isBuiltIn: true }));

const ROLE = `You are a coding assistant in the user's project. You can hand a request to one of the agents or skills below.
If none of them should take it, call neither tool and say in a sentence what you would do yourself.`;

/** What a model other than Claude Code is told. The lists have Claude Code's form. */
export function systemPromptOf({ routes, instructions }: Inputs): string {
  const listed = (kind: Route["kind"]): Route[] => routes.filter((route) => route.kind === kind && route.line);
  const lines = (some: Route[]): string => some.map(({ line }) => line).join("\n");
  const agents = lines(listed("agent").sort((a, b) => a.name.localeCompare(b.name, "en")));
  const skills = lines(listed("skill"));
  const parts = [
    ROLE,
    instructions && `The project's instructions:\n\n${instructions}`,
    agents && `Available agent types for the Agent tool:\n${agents}`,
    skills && `The following skills are available for use with the Skill tool:\n\n${skills}`,
  ];
  return parts.filter(Boolean).join("\n\n");
}
