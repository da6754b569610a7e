import { groupBy } from "../group-by.ts";
import { RULES } from "../rules/catalog.ts";
import type { Finding } from "../rules/finding.ts";
import { ABOUT_THE_FILES, FINDING_FIELDS, FINDING_SHAPE } from "../task.ts";
import { clip, count } from "../text.ts";

export const REVIEW_FOLDER = "setup";
const KNOWN_PER_FILE = 8;

export function reviewTask(paths: readonly string[], known: readonly Finding[]): string {
  const knownAt = groupBy(known, ({ path }) => path);
  const listed = paths.flatMap((path) => [
    `${REVIEW_FOLDER}/${path}`,
    ...(knownAt.get(path) ?? [])
      .slice(0, KNOWN_PER_FILE)
      .map(({ rule, line, message }) => `  already found, line ${line}: ${RULES[rule].title}. ${clip(message, 140)}`),
  ]);
  return `Review my Claude Code set-up: its agents, skills, commands, instructions and settings. Read the \
${count(paths.length, "file")} listed here: a single read_files call takes all the paths.

${listed.join("\n")}

Rules have checked what loads, the keys, and the names of tools and models, and what they found is under each file. Do \
not repeat that. Look for what only a reader can see.

Reply with a short summary, and then your findings as one JSON object in a \`\`\`json fence. The list may be empty:
{"findings": [${FINDING_SHAPE}]}
${FINDING_FIELDS}

Only your final message reaches me, and only the findings in its JSON are kept. ${ABOUT_THE_FILES}`;
}
