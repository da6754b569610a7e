import type { RunContext, RunSettings } from "@are-sim/runner";
import type { Inbox } from "./folder/inbox.ts";
import type { Places } from "./places.ts";
import type { Services } from "./services.ts";
import type { NoteTask } from "./task/note.ts";

/** What all of a process's tasks share. */
export interface QueueSetup {
  places: Places;
  inbox: Inbox;
  services: Services;
  /** One subject, with the model for notes that name none. The limits are each task's. */
  settings: RunSettings;
  context: RunContext;
  onStart(name: string, task: NoteTask, model: string): void;
}

export function modelOf({ model }: Partial<NoteTask>, { subjects }: RunSettings): string {
  return model ?? (subjects[0]?.model as string);
}
