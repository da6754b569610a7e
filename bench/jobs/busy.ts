import { pbkdf2Sync } from "node:crypto";
import { type App, registerScenario, Scenario, type Verdict } from "are-sim";

/** Its validator does a fixed amount of work on the episode's own thread. */
@registerScenario("busy")
export class Busy extends Scenario {
  initAndPopulateApps(): App[] {
    return [];
  }

  buildEventsFlow(): void {}

  validate(): Verdict {
    return { success: pbkdf2Sync("are-sim", "salt", 300_000, 32, "sha256").length === 32 };
  }
}
