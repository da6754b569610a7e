/**
 * The source of a scenario that goes wrong as its environment says: FAULT_AT names the place, and FAULT the way. Only the
 * first episode that gets there is hit, in whichever process. It says "stuck" on stderr first.
 */
export const FAULTY_SCENARIO = `
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync, writeSync } from "node:fs";
import { AgentUserInterface, App, registerScenario, Scenario, tool, z } from "are-sim";
function fault(place) {
  if (place !== process.env.FAULT_AT) return undefined;
  try { writeFileSync("struck", "", { flag: "wx" }); } catch { return undefined; }
  writeSync(2, "stuck\\n");
  if (process.env.FAULT === "loop") for (;;);
  if (process.env.FAULT === "chain") return (async () => { for (;;) await null; })();
  if (process.env.FAULT === "exec") try { return execSync("sleep 9999 | cat"); } catch { return; }
  if (process.env.FAULT === "read") return readFileSync("pipe");
  if (process.env.FAULT === "exit") try { process.exit(0); } catch { return; }
  if (process.env.FAULT === "rejection") return void Promise.reject(new Error("floating"));
  if (process.env.FAULT === "timer") setTimeout(() => { throw new Error("stray"); }, 10);
  return new Promise(() => {});
}
await fault("load");
class Counter extends App {
  @tool({ description: "Add.", operation: "write", input: z.object({ by: z.number() }) })
  bump() { return fault("tool"); }
}
@registerScenario("faulty")
export class Faulty extends Scenario {
  ui = new AgentUserInterface();
  counter = new Counter();
  made = void fault("constructor");
  static async captureInputs() { await fault("capture"); return {}; }
  async initAndPopulateApps() { await fault("set-up"); return [this.ui, this.counter]; }
  buildEventsFlow(flow) {
    const ask = flow.user(this.ui).sendMessageToAgent({ content: "Count." });
    flow.when(() => !fault("condition"));
    flow.oracle(this.counter).bump({ by: 3 }).dependsOn(ask);
  }
  async validate() { await fault("validator"); return { success: true }; }
  dispose() { return fault("dispose"); }
}`;
