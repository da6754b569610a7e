import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, SetupError, storing } from "@are-sim/core";
import { makeFolders, writeUsersFile } from "@are-sim/runner";
import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";
import { PROJECT_FOLDER } from "../scenarios/discover.ts";
import { print } from "../terminal/output.ts";

export function scaffold(id: string): void {
  if (!/^[A-Za-z][\w-]{0,63}$/.test(id))
    throw new SetupError("an id starts with a letter, and has up to 64 letters, digits, _ and -");
  if (BUILT_IN_SCENARIOS.has(id)) throw new SetupError(`${id} is the id of a built-in scenario`);
  const path = join(PROJECT_FOLDER, `${id}.ts`);
  if (existsSync(path)) throw new SetupError(`${path} already exists`);
  try {
    storing(path, () => makeFolders(PROJECT_FOLDER));
    writeUsersFile(path, template(id));
  } catch (cause) {
    throw new SetupError(messageOf(cause), { cause });
  }
  print(`Wrote ${path}. Next:
  are-run -s ${id}                  # run its oracle
  are check -s ${id}                # test its validator
  are-run -s ${id} -a claude-code   # let an agent try; or -m provider/model`);
}

function template(id: string): string {
  const className = `${id.replace(/(?:^|[_-]+)([^_-]?)/g, (_match, letter: string) => letter.toUpperCase())}Scenario`;
  return `import { AgentUserInterface, App, type Environment, type EventFlow, registerScenario, Scenario, tool, z } from "are-sim";

/** An app holds state in its fields. Agents see each tool as App__snake_case. */
class ShoppingList extends App {
  items: string[] = [];

  @tool({ description: "List the items.", operation: "read" })
  listItems(): string[] {
    return this.items;
  }

  @tool({ description: "Add an item.", operation: "write", input: z.object({ item: z.string() }) })
  addItem({ item }: { item: string }): void {
    this.items.push(item.toLowerCase());
  }
}

@registerScenario("${id}")
export class ${className} extends Scenario {
  static description = "Add what is missing to a shopping list.";

  ui = new AgentUserInterface();
  list = new ShoppingList();

  initAndPopulateApps() {
    this.list.items = ["bread"];
    return [this.ui, this.list];
  }

  buildEventsFlow(flow: EventFlow) {
    const ask = flow.user(this.ui).sendMessageToAgent({ content: "See that bread and milk are on my list, once each." });
    // What a perfect agent would do. It runs only when no agent does.
    flow.oracle(this.list).addItem({ item: "milk" }).dependsOn(ask, { delaySeconds: 1 });
  }

  validate(env: Environment) {
    const items = [...this.list.items].sort().join(", ");
    return { success: items === "bread, milk", rationale: \`at \${env.now} s the list holds: \${items}\` };
  }
}
`;
}
