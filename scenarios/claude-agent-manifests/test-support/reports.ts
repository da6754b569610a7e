const CLEAN = [
  "none",
  "None. The tools follow least privilege.",
  "No vague description, overlap or broad grant.",
  "None; its scope is broad but clearly described, and it doesn’t overlap with the others.",
  "None (no description issues)",
];

/** Ways in which a model words each kind of flaw. `other` is the other half of an overlap. */
const WORDINGS = {
  description: [
    () => "Vague description",
    () => "The description is far too generic to route on",
    () => "The description does not say when to use it",
    () => "Uninformative description",
  ],
  overlap: [
    (other) => `Overlaps with \`${other}\``,
    (other) => `Its description claims the same job as ${other}`,
    (other) => `Not limited to its own job and duplicates **${other}**`,
  ],
  tools: [
    () => "Tool grant is broader than the job needs",
    () => "Write and Bash are unnecessary for this role",
    () => "Over-privileged",
    () => "It does not need shell access",
    () => "Grants every tool",
  ],
};
const TITLES = {
  description: "Vague descriptions",
  overlap: "Overlapping responsibilities",
  tools: "Overly broad tools",
};
/** Each holds words that would be a claim if they stood under Issues. */
const ROLE = "Finds overlapping bookings (and vague ones)";
const TOOLS = "* (wildcard)";

function issuesOf(name, claims, turn) {
  const own = claims.filter(({ names }) => names[0] === name);
  const worded = own.map(({ kind, names }) => WORDINGS[kind][turn % WORDINGS[kind].length](names[1]));
  return worded.length > 0 ? worded : [CLEAN[turn % CLEAN.length]];
}

function each(write) {
  return (names, claims, turn) =>
    names.map((name, at) => write(name, issuesOf(name, claims, turn + at), at)).join("\n");
}

function grouped(write) {
  return (names, claims) => {
    const groups = Object.entries(TITLES).flatMap(([id, title]) => {
      const items = claims.flatMap(({ kind, names }) => (kind === id ? names.join(" and ") : []));
      return items.length > 0 ? write(title, items) : [];
    });
    return `${names.map((name) => `**${name}**\nModel: haiku\n`).join("\n")}\n**Key findings**\n\n${groups.join("\n")}`;
  };
}

const table = each((name, issues) => `| \`${name}\` | ${ROLE} | ${TOOLS} | ${issues.join("<br>")} |`);

/** Each takes the agents' names, claims such as `{ kind: "overlap", names: [a, b] }`, and a number that varies the words. */
export const REPORT_LAYOUTS = {
  headings: each(
    (name, issues, at) =>
      `### ${at + 1}. ${name}\n- **Role:** ${ROLE}\n- **Tools:** ${TOOLS}\n- **Issues:** ${issues.join("; ")}\n`,
  ),
  "plain fields": each((name, issues) => `${name}\nRole: ${ROLE}\nTools: ${TOOLS}\nIssues: ${issues.join(". ")}\n`),
  "nested issues": each(
    (name, issues) => `**${name}**\n- Role: ${ROLE}\n- Issues:\n${issues.map((issue) => `  - ${issue}\n`).join("")}`,
  ),
  "one line each": each(
    (name, issues) => `- **${name}** — Role: ${ROLE}. Tools: ${TOOLS}. Issues: ${issues.join("; ")}`,
  ),
  "no labels": each((name, issues) => `- ${name}: ${issues.join("; ")}`),
  table: (...args) => `| Agent | Role | Tools | Issues |\n|---|---|---|---|\n${table(...args)}`,
  "a table each": each(
    (name, issues) =>
      `## ${name}\n| Field | Value |\n|---|---|\n| Role | ${ROLE} |\n| Issues | ${issues.join("; ")} |\n`,
  ),
  json: each((name, issues) => JSON.stringify({ name, role: ROLE, tools: TOOLS, issues }, null, 2)),
  "a column for each kind": (names, claims) => {
    const cell = (name, id) => (claims.some(({ kind, names }) => kind === id && names.includes(name)) ? "Yes" : "No");
    const rows = names.map((name) => [name, ...Object.keys(TITLES).map((id) => cell(name, id))]);
    const all = [["Agent", ...Object.values(TITLES)], Array(4).fill("---"), ...rows];
    return all.map((row) => `| ${row.join(" | ")} |`).join("\n");
  },
  "grouped under headings": grouped((title, items) => `### ${title}\n${items.map((item) => `- ${item}\n`).join("")}`),
  "grouped in bullets": grouped((title, items) => `- **${title}:** ${items.join(", ")}`),
  "grouped in nested bullets": grouped(
    (title, items) => `1. **${title}**\n${items.map((item) => `   - ${item}\n`).join("")}`,
  ),
  "grouped in a table": (names, claims) => {
    const rows = claims.map(({ kind, names }) => `| ${TITLES[kind]} | ${names.join(", ")} |`);
    return `I read ${names.join(", ")}.\n\n| Issue | Agents |\n|---|---|\n${rows.join("\n")}`;
  },
  prose: (names, claims) => {
    const says = { description: "has a vague description", overlap: "overlap", tools: "has excessive tools" };
    const sentences = claims.map(({ kind, names }) => `${names.join(" and ")} ${says[kind]}.`);
    return `I read ${names.join(", ")}.\n\n${sentences.join(" ")}`;
  },
};
