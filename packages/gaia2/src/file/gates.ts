import type { AreEvent } from "./schema.ts";

/** ARE adds a count of its checks to the id, and may store one count in the gate and another in what waits on it. */
const GATE_ID = /^condition_turn_(\d+)(?:-CHECK_\d+)*$/;
const GATE_FUNCTION = /^wrapped_condition__turn_idx_(\d+)__/;
const MESSAGE = { app: "AgentUserInterface", function: "send_message_to_user", args: [] };

function isOracleMessage({ event_type, action }: AreEvent): boolean {
  return event_type === "AGENT" && action?.function === MESSAGE.function;
}

/**
 * In the files that ARE writes, what follows turn N waits on a gate. Here it waits on the oracle's Nth message again.
 * In a file with no oracle, the gate itself becomes that message.
 */
export function withoutGates(events: readonly AreEvent[]): readonly AreEvent[] {
  const gateTurns = new Map<string, number>();
  for (const { event_type, event_id, action } of events) {
    const turn = event_type === "CONDITION" && GATE_FUNCTION.exec(action?.function ?? "")?.[1];
    if (turn) gateTurns.set(event_id, Number(turn));
  }
  if (gateTurns.size === 0) return events;

  const turnOfGate = (id: string): number => gateTurns.get(id) ?? Number(GATE_ID.exec(id)?.[1] ?? 0);
  const others = events.filter(({ event_id }) => !gateTurns.has(event_id));
  const turns = turnsOf(others, turnOfGate);
  const messages = new Map(others.filter(isOracleMessage).map(({ event_id: id }) => [(turns.get(id) ?? 0) + 1, id]));
  for (const turn of [...gateTurns.values()].sort((a, b) => a - b)) {
    if (messages.has(turn)) continue;
    const event_id = `condition_turn_${turn}`;
    others.push({
      event_type: "AGENT",
      event_id,
      dependencies: [messages.get(turn - 1) ?? []].flat(),
      action: MESSAGE,
    });
    messages.set(turn, event_id);
  }
  return others.map((event) => ({
    ...event,
    dependencies: event.dependencies.map((id) => messages.get(turnOfGate(id)) ?? id),
  }));
}

/** For each event that comes after a gate, the turn of the latest such gate. */
function turnsOf(events: readonly AreEvent[], turnOfGate: (id: string) => number): Map<string, number> {
  const children = new Map<string, string[]>();
  for (const { event_id, dependencies } of events)
    for (const parent of dependencies) if (!children.get(parent)?.push(event_id)) children.set(parent, [event_id]);
  const turns = new Map<string, number>();
  for (const gate of [...children.keys()].filter(turnOfGate).sort((a, b) => turnOfGate(b) - turnOfGate(a))) {
    const reached = new Set(children.get(gate));
    for (const id of reached) {
      if (turns.has(id)) continue;
      turns.set(id, turnOfGate(gate));
      for (const child of children.get(id) ?? []) reached.add(child);
    }
  }
  return turns;
}
