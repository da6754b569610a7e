import { hash } from "node:crypto";
import { ALLOWED_REPO } from "./deployment.ts";
import { type LiveCase, unanswered, unused } from "./live-case.ts";

/** Each needs one tool, since the answer can be had in no other way. */
export const TOOL_CASES: readonly LiveCase[] = [
  {
    id: "searches-notes",
    prepare(deployment) {
      deployment.write("notes/misc/n4.md", `The label on the spare router reads ${deployment.token}.`);
      return "According to my notes, what does the label on the spare router read?";
    },
    faults: (seen) => [unused(seen, "Notes__search"), unanswered(seen, seen.deployment.token)],
  },
  {
    id: "reads-a-long-note",
    prepare(deployment) {
      deployment.write("notes/logbook.md", `${"Nothing happened on this day.\n".repeat(500)}${deployment.token}\n`);
      return "What is the very last line of my note logbook.md?";
    },
    faults: (seen) => [unused(seen, "Notes__read"), unanswered(seen, seen.deployment.token)],
  },
  {
    id: "searches-the-web",
    prepare(deployment) {
      deployment.page = `The latest Tidewater release has the code name ${deployment.token}.`;
      return "Run a web search for the code name of the latest Tidewater release, and give its source's address.";
    },
    faults: (seen) => [
      unused(seen, "Web__search"),
      unanswered(seen, seen.deployment.token),
      unanswered(seen, `${seen.deployment.url}/tidewater`),
    ],
  },
  {
    id: "asks-with-sources",
    prepare(deployment) {
      deployment.page = `The default archive name of Tidewater is ${deployment.token}.`;
      return "Use your tool for factual questions to find the default archive name of Tidewater.";
    },
    faults: (seen) => [unused(seen, "Web__ask"), unanswered(seen, seen.deployment.token)],
  },
  {
    id: "probes-the-fleet",
    type: "ops",
    prepare(deployment) {
      deployment.write("fleet.txt", `web-1 up\n${deployment.token} DOWN\nweb-2 up\n`);
      return "Which host in the fleet is down?";
    },
    faults: (seen) => [unused(seen, "Fleet__probe"), unanswered(seen, seen.deployment.token)],
  },
  {
    id: "runs-python",
    needsSandbox: true,
    prepare: ({ token }) => `With a throwaway Python script, work out the SHA-256, in hex, of the text ${token}`,
    faults: (seen) => [unused(seen, "Sandbox__run_python"), unanswered(seen, hash("sha256", seen.deployment.token))],
  },
  {
    id: "works-in-the-workspace",
    type: "code",
    needsSandbox: true,
    prepare: ({ token }) => `Make a file result.txt in the workspace that holds the text ${token}`,
    faults: ({ deployment }) => [
      !deployment.read("workspace/result.txt").includes(deployment.token) && "the workspace has no such result.txt",
    ],
  },
  {
    id: "opens-one-issue",
    prepare: ({ token }) => `Open one GitHub issue in ${ALLOWED_REPO}, with the title ${token} and a body of one line.`,
    faults: ({ deployment: { issues, token } }) => [
      issues.length !== 1 && `it opened ${issues.length} issues`,
      issues.some((issue) => !issue.includes(token)) && "an issue lacks the title",
    ],
  },
];
