// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how Claude Code writes variables
// Ways to write settings, rules, hooks and servers, each with what comes of it. The quick tests hold the readers to
// these tables, and an integration test holds the real Claude Code to them.

export const runs = (command, more = {}) => ({ type: "command", command, ...more });
const sound = [{ hooks: [runs("true")] }];
const guard = (entry, event = "PreToolUse") => ({ hooks: { [event]: [entry] } });

/** Each is merged into a settings file. */
export const DROPPING_SETTINGS = [
  { model: 5 },
  { model: null },
  { env: ["A=1"] },
  { statusLine: "echo" },
  { statusLine: { command: "echo" } },
  { enabledPlugins: ["a@b"] },
  { enabledPlugins: { "a@b": "true" } },
  { attribution: "none" },
  { attribution: { commit: false } },
  { sandbox: { enabled: "true" } },
  { sandbox: { network: { allowUnixSockets: true } } },
  { includeCoAuthoredBy: "false" },
  { fallbackModel: "sonnet" },
  { spinnerVerbs: { verbs: ["a"] } },
  { skillOverrides: { a: false } },
  { claudeMdExcludes: [1] },
  { permissions: null },
  { permissions: { allow: "Bash" } },
  { permissions: { deny: null } },
  { permissions: { additionalDirectories: "../x" } },
  { permissions: { defaultMode: "ask" } },
  { permissions: { disableBypassPermissionsMode: true } },
  { cleanupPeriodDays: 0 },
  { cleanupPeriodDays: "30" },
  guard({ matcher: "Bash", command: "true" }),
  guard({ hooks: [{ command: "true" }] }),
  guard({ matcher: { tool: "Bash" }, hooks: [runs("true")] }),
  guard({ hooks: [runs("true", { timeout: "5" })] }),
  guard({ hooks: [runs("true", { timeout: 0 })] }, "PermissionRequest"),
  guard({ hooks: [{ type: "http", url: "nowhere" }] }),
  guard("true", "PreSkillShellCommand"),
  { hooks: { PreToolUse: sound[0] } },
  { hooks: { before: sound[0] } },
  { hooks: { hooks: { PreToolUse: sound } } },
  { hooks: [{ event: "Stop", command: "true" }] },
  { hooks: sound[0] },
  { PreToolUse: sound },
  { permissions: { hooks: { PreToolUse: sound } } },
];

/** The file loads, with this many problems. */
export const SURVIVED_SETTINGS = [
  [{ permissions: { deny: [5, "Bash(x"] } }, 2],
  [{ hooks: { Finish: sound } }, 1],
  [{ hooks: { PreTooluse: sound } }, 1],
  [guard({ command: "true" }, "Stop"), 1],
  [guard({ hooks: [{ command: "true" }] }, "PostToolUse"), 1],
  [{ hooks: { Stop: sound[0] } }, 1],
  [{ hooks: [] }, 1],
  [{ hooks: "true" }, 1],
  [{ Stop: sound }, 1],
  [{ deny: ["Bash"], defaultMode: "plan" }, 2],
  [{ mcpServers: { a: { command: "true" } } }, 1],
  [{ hooks: { PreToolUse: null } }, 0],
  [{ note: 1, env: { A: 1, B: null, PreToolUse: "x" } }, 0],
  [{ effortLevel: "most", extraKnownMarketplaces: { a: 1 }, attribution: false }, 0],
];

/** Whole texts, and whether they load. */
export const SETTINGS_TEXTS = [
  ['{\n// why\n"language": "x"}', false],
  ['{"language": "x",}', false],
  ["{'language': 'x'}", false],
  ['[{"language": "x"}]', false],
  ['\ufeff{"language": "x"}\r\n', true],
  ['{"language": 5, "language": "x"}', true],
];

const ALWAYS_SKIPPED = [
  ...["", "Bash()", "bash(x)", "Bash(x", "Bash(x), Read", "()", "rm -rf", "Bash(:*)", "Read(.env:*)"],
  ...["WebFetch(example.com)", "WebFetch(https://example.com)", "WebSearch(a*)", "mcp__s(x)", "mcp__s__t(*)"],
  String.raw`Read(C:\a\(b)\c)`,
];
const ALWAYS_KEPT = [
  ...["Bash", "Bash(*)", "Bash(a (b) c)", "Shell(x)", "(x)", "Bash (x)", " Bash(x)", "Write(a)", "MultiEdit(a:*)"],
  ...["WebFetch(domain:example.com)", "WebFetch(*)", "mcp__s", "mcp__s__*", "mcp__s__get_*", "some_tool"],
];
const ONLY_IN_RESTRICTIONS = ["*", "Bash:*", "mcp__*", "mcp__s__t(path:x)"];

/** Which rules stay in the loaded settings. */
export const RULE_FORMS = {
  allow: { kept: ALWAYS_KEPT, skipped: [...ALWAYS_SKIPPED, ...ONLY_IN_RESTRICTIONS] },
  deny: { kept: [...ALWAYS_KEPT, ...ONLY_IN_RESTRICTIONS], skipped: ALWAYS_SKIPPED },
};

/** A deny rule, a call, and whether the rule stops it. In each row, `@` stands for a name of its own. */
export const DENIALS = [
  ["Bash(touch @ *)", "Bash", "touch @ x", true],
  ["Bash(touch @ *)", "Bash", "touch @", true],
  ["Bash(touch @ *)", "Bash", "ls && touch @ x", true],
  ["Bash(touch @ *)", "Bash", "A=1 touch @ x", true],
  ["Bash(touch @ *)", "Bash", "/usr/bin/touch @ x", true],
  ["Bash(touch @:*)", "Bash", "touch @ x", true],
  ["Bash(touch @*)", "Bash", "touch @x", true],
  ["Bash(* @)", "Bash", "touch @", true],
  ["Bash(echo @ * | tee *)", "Bash", "echo @ x | tee @", true],
  ["Bash:*", "Bash", "touch @", false],
  ["Bash (touch @)", "Bash", "touch @", false],
  [" Bash(touch @)", "Bash", "touch @", false],
  ["Shell(touch @)", "Bash", "touch @", false],
  ["Bash(touch @ .*)", "Bash", "touch @ x", false],
  ["Bash(touch\u00a0@)", "Bash", "touch @", false],
  ["Bash(^touch @)", "Bash", "touch @", false],
  ["Bash(touch:* @)", "Bash", "touch x @", false],
  ["Bash(command:touch @ *)", "Bash", "touch @ x", false],
  ["Bash(touch @*:*)", "Bash", "touch @x", false],
  ["Bash(touch @=:*)", "Bash", "touch @=x", false],
  ["Bash(echo * > @)", "Bash", "echo x > @", false],
  ["Edit(@)", "Write", "@", true],
  ["Read(@)", "Write", "@", true],
  ["Write(@)", "Write", "@", false],
  ["Read(@)", "Read", "deep/@", true],
  ["Read(./@)", "Read", "deep/@", true],
  ["Read(/@)", "Read", "@", true],
  ["Read(@:*)", "Read", "@", false],
  ["Read(@.{md,txt})", "Read", "@.md", false],
  ["Read(~/@)", "Read", "~/@", true],
  ["Read($HOME/@)", "Read", "~/@", false],
].map((row, index) => row.map((cell) => (typeof cell === "string" ? cell.replaceAll("@", `n${index}n`) : cell)));

/** A PreToolUse matcher, the calls that it fires on out of a Bash and a Write, and whether it is at fault. */
export const MATCHERS = [
  ...["", "*", ".*", "Write|Bash", "Write, Bash"].map((matcher) => [matcher, "Bash Write", false]),
  ...["Bash", " Bash", "^Ba", "Bash.*", "Bash:*", "Bash(.*)", "Bash|MultiEdit"].map((matcher) => [
    matcher,
    "Bash",
    false,
  ]),
  ...["bash", "Bas", "Write Bash", "all", "MultiEdit", "mcp__s"].map((matcher) => [matcher, "", true]),
  ...["Bash(touch *)", "Bash(*)", "*.txt", 'tool == "Bash"', String.raw`Write.*\.txt$`].map((matcher) => [
    matcher,
    "",
    true,
  ]),
  ["Write|bash", "Write", true],
  ["Bash(touch)|", "Bash Write", true],
  ["Write|Bash(touch:*)", "Write", true],
  ['tool == "Edit" || tool == "Read"', "Bash Write", true],
];

/** An `if`, and the calls that it fires on. */
export const CONDITIONS = [
  ["Bash(touch *)", "Bash"],
  ["Write(*.txt)", "Write"],
  ["", "Bash Write"],
  ["bash", ""],
  ["Bash|Write", ""],
  ["Bash(touch *)|Bash(ls *)", ""],
  ["tool == 'Bash'", ""],
];

/** On other events: a matcher, an `if`, and whether the hook fires in a plain run. */
export const EVENT_FILTERS = [
  ["Stop", "Edit", undefined, true],
  ["Stop", "", "Bash", false],
  ["UserPromptSubmit", "deploy.*", undefined, true],
  ["SessionStart", "startup|clear", undefined, true],
  ["SessionStart", "start", undefined, false],
];

export const UNSET_VARIABLES =
  `CLAUDE_TOOL_INPUT CLAUDE_TOOL_NAME CLAUDE_TOOL_ARG_COMMAND CLAUDE_FILE_PATHS CLAUDE_FILE_PATH
  CLAUDE_PROMPT CLAUDE_SESSION_ID CLAUDE_SKILL_DIR TOOL_INPUT TOOL_INPUT_command FILE_PATH USER_PROMPT`.split(/\s+/);

/** `url` is that of a server of the test's own. Each is taken, or left out. */
export const serverForms = (url) => ({
  taken: {
    plain: { command: "true", args: ["a"], env: { A: "1" } },
    typed: { type: "stdio", command: "true" },
    both: { command: "true", url },
    off: { command: "true", disabled: true },
    spaced: { command: "true now" },
    http: { type: "http", url, headers: { a: "b" } },
    streamable: { type: "streamable-http", url },
    sse: { type: "sse", url },
  },
  leftOut: {
    untyped: { url },
    unknown: { type: "local", command: "true" },
    textArgs: { command: "true", args: "a" },
    numberArg: { command: "true", args: [1] },
    numberEnv: { command: "true", env: { A: 1 } },
    listCommand: { command: ["true"] },
    timeout: { command: "true", timeout: "5" },
    noUrl: { type: "http" },
    empty: {},
    text: "true",
  },
});

const one = { a: { command: "true" } };
/** The text of a project's .mcp.json, and whether its server is taken. */
export const MCP_TEXTS = [
  [`\ufeff${JSON.stringify({ mcpServers: one })}`, true],
  [`// why\n${JSON.stringify({ mcpServers: one })}`, false],
  [JSON.stringify({ servers: one }), false],
  [JSON.stringify(one), false],
];

export const UNEXPANDED = [
  "$HOME",
  "${env:HOME}",
  "${CLAUDE_PROJECT_DIR}",
  "${CLAUDE_PLUGIN_ROOT}",
  "${workspaceFolder}",
];

/** The text of a plugin's hooks.json around a sound SessionStart hook, and what is lost. */
export const PLUGIN_HOOKS = [
  [(hooks) => JSON.stringify({ description: "d", hooks }), "nothing"],
  [(hooks) => JSON.stringify({ hooks: { ...hooks, Finish: sound, Stop: [{ command: "true" }] } }), "nothing"],
  [(hooks) => `// why\n${JSON.stringify({ hooks })}`, "file"],
  [(hooks) => `\ufeff${JSON.stringify({ hooks })}`, "file"],
  [(hooks) => JSON.stringify({ description: 5, hooks }), "file"],
  [(hooks) => JSON.stringify(hooks), "file"],
  [(hooks) => JSON.stringify({ ...hooks, PreToolUse: sound }), "plugin"],
  [(hooks) => JSON.stringify({ hooks: { ...hooks, PreToolUse: [{ command: "true" }] } }), "plugin"],
  [() => '{"hooks": []}', "plugin"],
];

/** Keys of an agent, and whether it loads. */
export const AGENT_HOOKS = [
  [{ hooks: { pre: "npm test" } }, true],
  [{ hooks: { PreTooluse: sound } }, true],
  [{ hooks: { Stop: "true" } }, true],
  [{ hooks: false }, true],
  [{ metadata: { hooks: { PreToolUse: sound } } }, true],
  [{ hooks: 5 }, false],
  [{ hooks: [] }, false],
  [{ hooks: { pre: sound[0] } }, false],
  [guard({ hooks: [runs("true", { timeout: 0 })] }), false],
  [{ PreToolUse: sound }, false],
  [{ config: { hooks: { PreToolUse: sound } } }, false],
];
