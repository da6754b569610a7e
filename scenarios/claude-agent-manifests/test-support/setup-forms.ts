import { agent, skill, under } from "./setups.ts";

const skills = (forms) =>
  Object.fromEntries(Object.entries(forms).map(([name, text]) => [`.claude/skills/${name}/SKILL.md`, text]));
const pages = (...paths) => Object.fromEntries(paths.map((path) => [path, `Text of ${path}`]));
export const utf16 = (value) => Buffer.from(`\ufeff${JSON.stringify(value)}`, "utf16le");
const OFF = "description: Brews tea\ndisable-model-invocation: true";
const BAD_GUARD = { PreToolUse: [{ matcher: "Bash", command: "true" }] };

/** Each form that the real Claude Code is asked about. */
export const PROJECT = {
  ...skills({
    plain: skill(),
    alias: skill("name: other\ndescription: Brews tea\nwhen_to_use: At five"),
    marked: `\ufeff${skill().replaceAll("\n", "\r\n")}`,
    colon: skill("description: Use when: thirsty\ncolour: red\neffort: nonsense"),
    block: skill("description: |\n  Brews\n  tea"),
    listed: skill("description: [a, b]"),
    empty: "",
    heading: "\n## Green tea\nBoil.",
    wordy: "w".repeat(300),
    long: skill(`description: ${"d".repeat(1600)}`),
    broken: skill(`${OFF}\nloose\nlist: [open`),
    late: `\n${skill(OFF)}`,
    unclosed: `---\n${OFF}\nBoil.`,
    off: skill(OFF),
    yes: skill("description: Brews tea\ndisable-model-invocation: yes"),
    snake: skill("description: Brews tea\ndisable_model_invocation: true"),
    camel: skill("description: Brews tea\ndisableModelInvocation: true"),
    silent: skill("description: Brews tea\nuser-invocable: false"),
    waits: skill("description: Brews tea\npaths: src/**"),
    "set-off": skill(),
    "set-name": skill(),
    "set-people": skill(),
    both: skill("description: The project's skill"),
    mine: skill("description: The project's own"),
    synced: skill(),
    "group/deep": skill(),
    huge: skill(undefined, "x".repeat(1_000_000)),
  }),
  ".claude/skills/lower/skill.md": skill(),
  ".claude/skills/flat.md": skill(),
  ".claude/skills/linked": "-> ../../.agents/skills/real",
  ".claude/skills/twice": "-> plain",
  ".agents/skills/real/SKILL.md": skill(),
  ".agents/skills/unlinked/SKILL.md": skill(),
  "sub/.claude/skills/nested/SKILL.md": skill(),
  ...under(".claude/commands", {
    "named.md": skill("name: other-name\ndescription: Pours"),
    "a/b.md": skill(),
    "README.md": "# Commands",
    "blank.md": "",
    "both.md": skill("description: The project's command"),
    "ours.md": skill("description: The project's command"),
    "text.txt": skill(),
    "upper.MD": skill(),
    "kit/SKILL.md": skill(),
    "kit/sibling.md": skill(),
    "kit/below/deep.md": skill(),
  }),
  ...under(".claude/agents", {
    "all.md": agent("all"),
    "some.md": agent("some", "\ntools: Read, Bash(git log:*)\nmemory: user"),
    "but.md": agent("but", "\ndisallowedTools: Write, Edit"),
    "star.md": agent("star", '\ntools: "*"'),
    "twin.md": agent("twin", "\ntools: Read"),
  }),
  ".claude/settings.json": {
    skillOverrides: { "set-off": "off", "set-name": "off", "set-people": "user-invocable-only" },
    claudeMdExcludes: ["**/excluded.md"],
  },
  ".claude/settings.local.json": { skillOverrides: { "set-name": "name-only" } },
  ".mcp.json": { mcpServers: { ours: { command: "false" } } },
  ".claude/.mcp.json": { mcpServers: { lost: { command: "false" } } },
  ".claude/mcp.json": { mcpServers: { gone: { command: "false" } } },
  "CLAUDE.md":
    "@1.md, (@bracket.md) **@bold.md** `@code.md` @part.md#top @logo.png @../outside.md\n\n```\n@fence.md\n```\n\n    @indent.md\n\n<!-- @comment.md -->\n\nEnd",
  "1.md": "@hops/2.md",
  ...under("hops", { "2.md": "@3.md", "3.md": "@4.md", "4.md": "@5.md", "5.md": "Too far" }),
  ...pages("bracket.md", "bold.md", "code.md", "part.md", "logo.png", "fence.md", "indent.md", "comment.md"),
  ...pages("AGENTS.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/CLAUDE.local.md", "sub/CLAUDE.md"),
  ...under(".claude/rules", {
    ...pages("style.md", "deep/tests.md", "cursor.mdc", "excluded.md"),
    "paths.md": skill("paths: src/**"),
    "globs.md": skill("globs: src/**"),
  }),
};

export const HOME = {
  ...skills({ mine: skill("description: The user's own") }),
  ".claude/commands/both.md": skill("description: The user's command"),
  ".claude/commands/ours.md": skill("description: The user's command"),
  ".claude/agents/twin.md": agent("twin"),
  ".claude/agents/personal.md": agent("personal"),
  ".claude/CLAUDE.md": "@~/notes/me.md",
  ...pages("notes/me.md", ".claude/rules/mine.md"),
  ".claude.json": { userID: "not-for-the-audit", mcpServers: { personal: { command: "false" } } },
};

const plugin = (name, manifest, files = {}) =>
  under(name, {
    ...(manifest && { ".claude-plugin/plugin.json": typeof manifest === "string" ? manifest : { name, ...manifest } }),
    "agents/a.md": agent("a"),
    "skills/s/SKILL.md": skill(),
    "commands/c.md": skill(),
    ...files,
  });

export const PLUGINS = {
  ...plugin("bare"),
  ...plugin(
    "folder",
    { name: "renamed", author: "A team" },
    {
      "CLAUDE.md": "Ignored",
      "agents/README.md": "# Agents",
      "skills/alias/SKILL.md": skill("name: other\ndescription: Brews tea"),
      "skills/hidden/SKILL.md": "Boil.",
      "skills/when/SKILL.md": skill("when_to_use: At five"),
      "skills/lower/skill.md": skill(),
      "skills/c/SKILL.md": skill("description: Loses to the command"),
      "commands/hidden-too.md": "Pour.",
      "commands/sub/deep.md": skill(),
    },
  ),
  ...plugin(
    "paths",
    { agents: ["./x/b.md"], commands: ["./more", "./x/one.md"], skills: ["./extra", "./x/own"] },
    {
      "x/b.md": agent("b"),
      "x/one.md": skill(),
      "x/own/SKILL.md": skill(),
      "more/d/e.md": skill(),
      "extra/m/SKILL.md": skill(),
    },
  ),
  ...plugin(
    "described",
    { commands: { about: { source: "./x.md", description: "Tells" }, hi: { content: "Hi", description: "Greets" } } },
    { "x.md": "Tell." },
  ),
  ...plugin("missing", { commands: "./nowhere", skills: "./../bare/skills" }),
  ...plugin("unwrapped", {}, { "hooks/hooks.json": { Stop: [] } }),
  ...plugin("bad-json", '{"name": "bad-json",}'),
  ...plugin("nameless", "{}"),
  ...plugin("spaced", { name: "two words" }),
  ...plugin("dotless", { skills: "skills" }),
  ...plugin("agent-folder", { agents: "./agents" }),
  ...plugin("wide", undefined, { ".claude-plugin/plugin.json": utf16({ name: "wide" }) }),
  ...plugin("wide-hooks", {}, { "hooks/hooks.json": utf16({ hooks: BAD_GUARD }) }),
  ...plugin("numbered", { version: 1 }),
  ...plugin("bad-guard", {}, { "hooks/hooks.json": { hooks: BAD_GUARD } }),
  ...plugin("bad-inline", { hooks: BAD_GUARD }),
  "single/.claude-plugin/plugin.json": { name: "single" },
  "single/SKILL.md": skill("name: only\ndescription: Brews tea"),
};

export const ENTRIES = [
  { name: "first", source: "./", strict: false, skills: ["./skills/a"] },
  { name: "second", source: "./", skills: ["./skills/b"] },
  { name: "adds", source: "./adds", commands: ["./x.md"], agents: ["./y.md"] },
  { name: "clash", source: "./clash", strict: false, commands: ["./commands/c.md"] },
  { name: "rooted", source: "rooted" },
  { name: "bad", source: "./bad", agents: "./agents" },
  { name: "gone", source: "./gone" },
];

export const MARKETPLACE = {
  ".claude-plugin/marketplace.json": {
    name: "shop",
    owner: { name: "A team" },
    metadata: { pluginRoot: "./all" },
    plugins: ENTRIES,
  },
  ...under("skills", { "a/SKILL.md": skill(), "b/SKILL.md": skill(), "c/SKILL.md": skill() }),
  ...plugin("adds", { name: "inner" }, { "x.md": skill(), "y.md": agent("y") }),
  ...plugin("clash", {}),
  ...plugin("all/rooted"),
  ...plugin("bad"),
};
