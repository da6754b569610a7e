const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** Seconds since 1970 as `YYYY-MM-DD HH:MM:SS`, in UTC. */
export function formatDateTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ");
}

export function weekdayOf(seconds: number): string {
  return WEEKDAYS[new Date(seconds * 1000).getUTCDay()] as string;
}
