import { AgentUserInterface, App, SandboxLocalFileSystem, Scenario, SystemApp, tool, z } from "are-sim";

export class Counter extends App {
  count = 0;

  @tool({
    description: "Add to the count.",
    operation: "write",
    input: z.object({ by: z.number().default(1) }),
    notify: ({ by }) => `count rose by ${by}`,
  })
  bump({ by }) {
    this.count += by;
    return this.count;
  }

  @tool({ description: "The count.", operation: "read" })
  getCount() {
    return this.count;
  }

  @tool({ description: "Draw a number.", operation: "write", hidden: true })
  roll() {
    return { id: this.world.newId(), value: this.world.random() };
  }

  @tool({ description: "Always throws.", operation: "write" })
  jam() {
    throw new Error("jammed");
  }
}

/** A scenario with a counter, a chat, files and a clock, whose flow and other members the test supplies. */
export function world(buildFlow = (_flow, _scenario) => {}, members = {}) {
  return class TestWorld extends Scenario {
    ui = new AgentUserInterface();
    counter = new Counter();
    files = new SandboxLocalFileSystem();
    system = new SystemApp();

    constructor(setup) {
      super(setup);
      Object.assign(this, members);
    }

    initAndPopulateApps() {
      return [this.ui, this.counter, this.files, this.system];
    }

    buildEventsFlow(flow) {
      buildFlow(flow, this);
    }

    validate(env) {
      return { success: true, rationale: `count is ${this.counter.count} at ${env.now} s` };
    }
  };
}

export const ask = (flow, { ui }, content = "Count to 3.") => flow.user(ui).sendMessageToAgent({ content });

/** Passes when the count is 3. */
export const CountToThree = world(ask, {
  validate() {
    return { success: this.counter.count === 3, rationale: `count is ${this.counter.count}` };
  },
});

export const timeline = ({ events }) => events.map(({ id, time }) => `${id}@${time}`);

export function memorySink() {
  const records = [];
  return { records, write: (record) => records.push(record) };
}
