import * as z from "zod";
import { App } from "../world/app.ts";
import { tool } from "../world/tool.ts";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** Lets an agent read the clock and wait. */
export class SystemApp extends App {
  @tool({ description: "The current time, in UTC.", operation: "read" })
  getCurrentTime(): { current_timestamp: number; current_datetime: string; current_weekday: string } {
    const date = new Date(this.world.now * 1000);
    return {
      current_timestamp: this.world.now,
      current_datetime: date.toISOString().slice(0, 19).replace("T", " "),
      current_weekday: WEEKDAYS[date.getUTCDay()] as string,
    };
  }

  @tool({
    description: "Do nothing until a notification comes or the timeout has passed. Use it instead of polling.",
    operation: "read",
    input: z.object({
      timeout: z.number().min(0).optional().describe("Seconds. Leave it out to wait for as long as it takes."),
    }),
  })
  waitForNotification({ timeout }: { timeout?: number } = {}): void {
    this.world.waitAfterCall(timeout ?? Number.POSITIVE_INFINITY);
  }
}
