const DESCRIBED = "description: Counts ferry tickets";
const block = (lines) => `---\nname: NAME\n${lines}\n---\nAnswer briefly.\n`;
const described = (value) => block(`description: ${value}`);
const plus = (lines) => block(`${DESCRIBED}\n${lines}`);
const plain = block(DESCRIBED);
const named = (name) => plain.replace("NAME", name);
const hook = (lines) => plus(`hooks:\n  PreToolUse:\n${lines}`);

/** Ways to write a manifest, sorted by what Claude Code does. The integration test holds them against the real one. */
export const LOADED = {
  plain,
  bom: `\ufeff${plain}`,
  crlf: plain.replaceAll("\n", "\r\n"),
  colon: described("Triggers: late boats"),
  "colon-crlf": described("Triggers: late boats").replaceAll("\n", "\r\n"),
  "colon-and-quotes": described('Say: "hi" \\d'),
  "spill-that-looks-like-keys": described('Examples: two\nuser: "hi"\nassistant: so: yes'),
  "indented-continuation": described("Counts\n  tickets"),
  "tab-continuation": described("Counts\n\ttickets"),
  folded: described(">\n  Counts\n  tickets"),
  "leading-comma": described(", counts"),
  "colon-and-comment": plus("note: a: b\nmodel: opus # fast"),
  "leading-at": described("@crew counts"),
  "leading-backtick": described("`tickets` counter"),
  "leading-star": described("*Counts* tickets"),
  "leading-bracket": described("[beta] Counts"),
  "unclosed-quote-with-colon": described('"Counts: tickets'),
  date: described("2024-01-01"),
  "blank-description": described('" "'),
  "dashes-in-plain-value": described("Counts --- tickets"),
  "repeated-key": plus("description: Again"),
  "tab-list": plus("tools:\n\t- Read"),
  "flow-list-over-lines": plus("tools: [\n  Read,\n  Grep\n]"),
  "unclosed-list": plus("tools: [Read, Grep"),
  "bare-star": plus("tools: *"),
  "heading-as-comment": plus("## Notes"),
  "long-key": plus(`${"x ".repeat(600)}: y`),
  alias: block("text: &text Counts tickets\ndescription: *text"),
  merge: block("base: &base {description: Counts}\n<<: *base"),
  json: '---\n{"name": "NAME", "description": "Counts"}\n---\n',
  "space-after-opening": plain.replace("---", "--- "),
  "blank-lines-inside": plain.replace("\n", "\n\n\n"),
  "all-indented": `---\n  name: NAME\n  ${DESCRIBED}\n---\n`,
  "long-closing": plain.replace("\n---", "\n-----"),
  "no-body": `---\nname: NAME\n${DESCRIBED}\n---`,
  "sound-hook": hook("    - matcher: Bash\n      hooks:\n        - type: command\n          command: 'true'"),
  "foreign-hooks": plus("hooks:\n  pre: echo"),
  "broken-stop-hook": plus("hooks:\n  Stop: x"),
  "latin-1": Buffer.from(named("latin-1").replace("ferry", "café"), "latin1"),
};

export const DROPPED = {
  "bare-cr": plain.replaceAll("\n", "\r"),
  "blank-line-first": `\n${plain}`,
  "comment-first": `<!-- draft -->\n${plain}`,
  "heading-first": `# Ticket counter\n\n${plain}`,
  "pasted-with-fence": `\`\`\`markdown\n${plain}\`\`\`\n`,
  "long-opening": `-${plain}`,
  "no-dashes": `name: NAME\n${DESCRIBED}\n`,
  "never-closed": `---\nname: NAME\n${DESCRIBED}\n`,
  "prompt-alone": "# Counter\n\nYou are a ticket counter.\n",
  "utf-16": Buffer.from(`\ufeff${named("utf-16")}`, "utf16le"),
  "utf-16-big-endian": Buffer.from(`\ufeff${named("utf-16-big-endian")}`, "utf16le").swap16(),
  spill: described("Counts\ntickets"),
  "colon-and-comment-crlf": plus("note: a: b\nmodel: opus # fast").replaceAll("\n", "\r\n"),
  "leading-bracket-crlf": described("[beta] Counts").replaceAll("\n", "\r\n"),
  "ends-in-colon": described("Examples:"),
  "colon-then-continuation": described("Triggers: late\n  boats"),
  "colon-in-continuation": described("Counts\n  like: this"),
  "colon-beside-block": described("|\n  Counts\nnote: a: b"),
  "colon-under-digit-key": plus("k2: a: b"),
  "unclosed-quote": described('"Counts'),
  "text-after-quote": described('"Counts" tickets'),
  "bad-escape": described('"Counts \\d"'),
  "quote-over-unindented-lines": described('"Counts\ntickets"'),
  "dashes-in-quotes": described('"Counts --- tickets"'),
  "list-description": described("[a, b]"),
  "number-description": described("12"),
  "comment-description": described("#1 counter"),
  "empty-description": described('""'),
  nul: described("a\0b"),
  "no-space": block("description:Counts"),
  "no-description": block("model: haiku"),
  "no-name": `---\n${DESCRIBED}\n---\n`,
  "number-name": named("123"),
  "colon-name": named("kit:counter"),
  "wide-colon-name": named("kit：counter"),
  "hyphen-name": named("-counter"),
  "long-name": named("x".repeat(257)),
  "hooks-as-text": plus("hooks: lint"),
  "hook-without-list": hook("    - matcher: Bash\n      command: 'true'"),
  "hook-without-command": hook("    - hooks:\n        - type: command"),
  "hook-at-top": plus("PreToolUse:\n  - hooks:\n      - type: command\n        command: 'true'"),
};

/** Lines of frontmatter, and the tools that they really give. */
export const GRANTS = [
  ["tools: Read Grep", ["Read", "Grep"]],
  ["tools: read, Grep", ["Grep"]],
  ["tools:", []],
  ["tools: []", []],
  ["tools: true", []],
  ["tools: [Read, Grep", ["Grep"]],
  ['tools: ["Read, Grep", 5]', ["Read", "Grep"]],
  ["tools: Bash(git log:*), Task(a, b)", ["Bash", "Agent"]],
  ["tools: [Read, Agent(a, b)]", ["Read"]],
  ["tools: Read, LS, MultiEdit, KillShell", ["Read", "TaskStop"]],
  ["tools: Read, Bash\ndisallowedTools: Bash(rm:*)", ["Read"]],
  ["tools: Read\ndisallowed-tools: Read", ["Read"]],
  ["tools: Grep\nmemory: user\ndisallowedTools: Write", ["Grep", "Read", "Edit"]],
];

export const grantFile = (name, lines) => plus(lines).replace("NAME", name);

/** A file for each form, named after it. */
export function filesOf(forms) {
  return Object.fromEntries(
    Object.entries(forms).map(([name, form]) => [
      `${name}.md`,
      typeof form === "string" ? form.replace("NAME", name) : form,
    ]),
  );
}

export const PLUGIN_FILES = {
  ".claude-plugin/plugin.json": '{"name": "kit"}',
  "agents/one.md": named("first"),
  "agents/deep/two.md": named("second"),
  "agents/broken.md": DROPPED.spill,
  "agents/README.md": "# Kit\n",
  "agents/UPPER.MD": named("upper"),
};
