import * as z from "zod";
import { formatDateTime, weekdayOf } from "../text/date.ts";
import { App } from "../world/app.ts";
import { tool } from "../world/tool.ts";

/** Lets an agent read the clock and wait. */
export class SystemApp extends App {
  @tool({ description: "The current time, in UTC.", operation: "read" })
  getCurrentTime(): { current_timestamp: number; current_datetime: string; current_weekday: string } {
    const { now } = this.world;
    return { current_timestamp: now, current_datetime: formatDateTime(now), current_weekday: weekdayOf(now) };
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
