import { readHooks } from "./config/hooks.ts";
import { readJsonFile } from "./config/json-file.ts";
import { type KeyPath, keysOf, type Locate } from "./config/problem.ts";
import { each, LIST, objectOf, oneOf, recordOf, type Shape, shape, TEXT } from "./config/shapes.ts";
import type { LoadProblem } from "./frontmatter.ts";
import { type Fields, isMapping } from "./yaml-fields.ts";

/** A plugin.json, or a plugin's entry in a marketplace. */
export interface PluginDeclaration {
  name: string | undefined;
  /** With a `problem`, these are what the author seems to have meant. */
  fields: Fields;
  /** Why Claude Code drops the whole plugin. */
  problem: LoadProblem | undefined;
  locate: Locate;
}

interface Marketplace extends PluginDeclaration {
  entries: PluginDeclaration[];
}

const NAME = shape(
  "a name without spaces, colons, slashes or @",
  (value) => typeof value === "string" && /^[^\s@:/\\\p{C}]+$/u.test(value),
);

/** One path or a list of them. Where objects may stand in their place, other readers check those. */
function paths({ ending = "", orObject = false, orDot = false } = {}): Shape {
  const wanted = `a path that starts with ./${ending && ` and ends in ${ending}`}`;
  const one = shape(wanted, (value) =>
    typeof value === "string"
      ? (value.startsWith("./") && value.endsWith(ending)) || (orDot && value === ".")
      : orObject && isMapping(value),
  );
  return (value, at) => (Array.isArray(value) ? value.flatMap((item, i) => one(item, [...at, i])) : one(value, at));
}

const OPTION = objectOf(
  {},
  { type: oneOf("string", "number", "boolean", "directory", "file"), ...each("title description", TEXT) },
);
const PLUGIN = objectOf(
  {
    version: TEXT,
    dependencies: LIST,
    userConfig: recordOf(OPTION),
    agents: paths({ ending: ".md" }),
    skills: paths({ orDot: true }),
    outputStyles: paths(),
    commands: (value, at) => (isMapping(value) ? [] : paths()(value, at)),
    hooks: paths({ ending: ".json", orObject: true }),
    mcpServers: (value, at) => (isBundle([value].flat().at(-1)) ? [] : paths({ orObject: true })(value, at)),
  },
  { name: NAME },
);
const MARKETPLACE = objectOf({}, { name: NAME, owner: objectOf({}, { name: TEXT }), plugins: LIST });
const SOURCE = shape("a path or an object", (value) => typeof value === "string" || isMapping(value));

/** Reads the text of a plugin.json. */
export function readPluginManifest(text: string): PluginDeclaration {
  const { fields, problem, locate } = readJsonFile(text, "setting");
  return { name: nameIn(fields), fields, locate, problem: plain(problem) ?? pluginProblem(fields, locate) };
}

/** Reads the text of a marketplace.json. A bad entry costs only its own plugin. */
export function readMarketplace(text: string): Marketplace {
  const { fields, problem, locate } = readJsonFile(text, "setting");
  const entries = (Array.isArray(fields.plugins) ? fields.plugins : []).map((value, index) => {
    const entry = isMapping(value) ? value : {};
    const inEntry = (at: KeyPath): ReturnType<Locate> => locate(["plugins", index, ...at]);
    const flaw = misfit(objectOf({}, { source: SOURCE }), entry, inEntry) ?? pluginProblem(entry, inEntry);
    return { name: nameIn(entry), fields: entry, locate: inEntry, problem: flaw };
  });
  const flaw = plain(problem) ?? misfit(MARKETPLACE, fields, locate);
  return { name: nameIn(fields), fields, locate, entries, problem: flaw };
}

function isBundle(value: unknown): boolean {
  return typeof value === "string" && /\.(?:mcpb|dxt)$/.test(value);
}

function pluginProblem(fields: Fields, locate: Locate): LoadProblem | undefined {
  const problem = misfit(PLUGIN, fields, locate);
  const flaw = [fields.hooks]
    .flat()
    .filter(isMapping)
    .flatMap((hooks) => readHooks(hooks).flaws)
    .find(({ dropsFile }) => dropsFile);
  return problem ?? (flaw && { line: locate(flaw.at).line, cause: flaw.cause, fix: flaw.fix });
}

function misfit(check: Shape, fields: Fields, locate: Locate): LoadProblem | undefined {
  const [first] = check(fields, []);
  if (!first) return undefined;
  const { at, wanted, isAbsent } = first;
  const key = `${typeof at.at(-1) === "number" ? "an entry of " : ""}${keysOf(at)}`;
  const { line } = locate(at);
  if (isAbsent) return { line, cause: `${key} is missing`, fix: `Add ${key}, as ${wanted}.` };
  const fix =
    at[0] === "agents" ? "List each agent's file as ./PATH.md, or remove the key to load agents/." : undefined;
  return { line, cause: `${key} is not ${wanted}`, fix: fix ?? `Make it ${wanted}.` };
}

function nameIn({ name }: Fields): string | undefined {
  return typeof name === "string" && name ? name : undefined;
}

function plain(problem: LoadProblem | undefined): LoadProblem | undefined {
  return problem && { line: problem.line, cause: problem.cause, fix: problem.fix };
}
