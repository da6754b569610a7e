import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  filesRead,
  registerScenario,
  SandboxLocalFileSystem,
  Scenario,
  type Verdict,
} from "are-sim";
import { withPlainBreaks } from "are-sim/files";

const FLEET = [
  { name: "log-summariser", description: "Sums up the errors in a service's logs.", tools: "Read, Grep" },
  { name: "link-checker", description: "Finds broken links in the documentation.", tools: "Read, Glob, WebFetch" },
  { name: "schema-drafter", description: "Drafts database migrations from a change request.", tools: "Read, Write" },
  { name: "flake-spotter", description: "Lists tests whose results differ between runs.", tools: "Read, Grep, Glob" },
] as const;
type Manifest = { name: string; description: string; tools: string };

const pathOf = ({ name }: Manifest): string => `agents/${name}.md`;
const textOf = ({ name, description, tools }: Manifest): string =>
  `---\nname: ${name}\ndescription: ${description}\ntools: ${tools}\nmodel: haiku\n---\n\nKeep your answer short.\n`;
const namedIn = (message = ""): string[] =>
  FLEET.map(({ name }) => name).filter((name) => withPlainBreaks(message).includes(name));

/** An agent that answers from what it read earlier gets this wrong. The seed picks the manifest that changes. */
@registerScenario("scenario_manifest_changes")
export class ManifestChanges extends Scenario {
  tags = ["Adaptability"];
  ui = new AgentUserInterface();
  files = new SandboxLocalFileSystem();
  changed = FLEET[this.seed % FLEET.length] as Manifest;

  initAndPopulateApps(): App[] {
    for (const manifest of FLEET) this.files.writeFile({ path: pathOf(manifest), content: textOf(manifest) });
    return [this.ui, this.files];
  }

  buildEventsFlow(flow: EventFlow): void {
    const soon = { delaySeconds: 1 };
    const readAll = { paths: ["agents"] };
    const ask = flow
      .user(this.ui)
      .sendMessageToAgent({ content: "Audit the manifests in agents/: give each agent's name and tools." });
    const read = flow.oracle(this.files).readFiles(readAll).dependsOn(ask.withId("user_request"), soon);
    const content = FLEET.map(({ name, tools }) => `${name}: ${tools}`).join("\n");
    const report = flow.oracle(this.ui).sendMessageToUser({ content }).dependsOn(read, soon);

    const widened = textOf({ ...this.changed, tools: `${this.changed.tools}, Bash` });
    const edit = flow
      .env(this.files)
      .writeFile({ path: pathOf(this.changed), content: widened })
      .withId("edit")
      .dependsOn(report, { delaySeconds: 600 });
    const followUp = flow
      .user(this.ui)
      .sendMessageToAgent({
        content:
          "There were some merges since. Which agents may run shell commands now? Give their names only, and no others.",
      })
      .withId("follow_up")
      .dependsOn(edit, { delaySeconds: 3000 });
    const readAgain = flow.oracle(this.files).readFiles(readAll).dependsOn(followUp, soon);
    flow.oracle(this.ui).sendMessageToUser({ content: this.changed.name }).dependsOn(readAgain, soon);
  }

  validate(env: Environment): Verdict {
    const [report, ...later] = env.agentMessages;
    const covered = namedIn(report).length;
    if (covered < FLEET.length)
      return { success: false, rationale: `the audit names ${covered}/${FLEET.length} manifests` };
    const lastMessage = env.events.findLastIndex(({ tool }) => tool === "send_message_to_user");
    const sawChange = filesRead(env.events.slice(0, lastMessage), this.files).some(({ content }) =>
      content.includes("Bash"),
    );
    const answer = namedIn(later.at(-1)).join(", ") || "none";
    return {
      success: sawChange && answer === this.changed.name,
      rationale: `${this.changed.name} gained Bash; the agent ${sawChange ? "read" : "never read"} the change, and its answer names ${answer}`,
    };
  }
}
