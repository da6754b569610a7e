import { formatDateTime, weekdayOf } from "@are-sim/core/text";
import * as z from "zod";

export const HOUR = 3600;
export const DAY = 24 * HOUR;

const FORMAT = "YYYY-MM-DD HH:MM:SS";
const DATE_TIME = /^\d{4}-\d\d?-\d\d? \d\d?:\d\d?:\d\d?$/;

export const dateTime = z.string().describe(`${FORMAT}, in UTC.`);
/** Seconds since 1970, within the years 1 to 9999. */
export const timestamp = z.number().min(-62_135_596_800).max(253_402_300_799);

export function parseDateTime(given: string): number {
  const padded = DATE_TIME.test(given) ? given.replace(/\b\d\b/g, "0$&") : "";
  const seconds = Date.parse(`${padded.replace(" ", "T")}Z`) / 1000;
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(seconds) || formatDateTime(seconds) !== padded) {
    throw new Error(`"${given}" is no date and time of the form ${FORMAT}`);
  }
  return seconds;
}

export function formatWithWeekday(seconds: number): string {
  return `${weekdayOf(seconds)}, ${formatDateTime(seconds)}`;
}
