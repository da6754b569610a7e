import {
  type Agent,
  type AgentHandle,
  AgentStopped,
  type CallOptions,
  IncompleteError,
  type TraceRecord,
} from "@are-sim/core";

/** One thing that an agent did with its handle. */
type Move =
  | { move: "call"; name: string; args: unknown; options?: CallOptions }
  | { move: "reply"; text: string }
  | { move: "wait"; seconds?: number }
  | { move: "take" }
  | { move: "step"; durationMs: number }
  | { move: "end"; shortfall?: string };

export const MOVE_NOTE = "move";

/** An agent that thinks elsewhere leaves no model replies to replay, so its moves are noted in the trace instead. */
export function withMovesRecorded(agent: Agent): Agent {
  return async (handle) => {
    const note = (move: Move): void => handle.record(MOVE_NOTE, move);
    const noted = <Result>(move: Move, act: () => Result): Result => {
      note(move);
      return act();
    };
    const recording: Partial<AgentHandle> = {
      call: (name, args, options) =>
        noted({ move: "call", name, args, options }, () => handle.call(name, args, options)),
      reply: (text) => noted({ move: "reply", text }, () => handle.reply(text)),
      wait: (seconds) => noted({ move: "wait", seconds }, () => handle.wait(seconds)),
      takeNotifications() {
        const taken = handle.takeNotifications();
        if (taken.length > 0) note({ move: "take" });
        return taken;
      },
      async step(think) {
        const before = handle.now;
        return handle
          .step(think)
          .finally(() => note({ move: "step", durationMs: Math.round((handle.now - before) * 1000) }));
      },
    };
    try {
      await agent(new Proxy(handle, { get: (target, key: keyof AgentHandle) => recording[key] ?? target[key] }));
      note({ move: "end" });
    } catch (error) {
      if (error instanceof AgentStopped && !handle.signal.aborted) note({ move: "end", shortfall: error.message });
      throw error;
    }
  };
}

/** Makes the moves that `withMovesRecorded` noted in a trace. */
export function replayMoves(trace: readonly TraceRecord[]): Agent {
  const notes = trace.filter((record) => record.kind === "note").filter(({ name }) => name === MOVE_NOTE);
  // A strategy may run the agent several times as one actor.
  const made = new Set<object>();
  return async (handle) => {
    for (const note of notes) {
      if (note.actor !== handle.actor || made.has(note)) continue;
      made.add(note);
      const move = note.data as Move;
      if (move.move === "call") await handle.call(move.name, move.args, move.options);
      else if (move.move === "reply") await handle.reply(move.text);
      else if (move.move === "wait") await handle.wait(move.seconds);
      else if (move.move === "take") handle.takeNotifications();
      else if (move.move === "step") await handle.step(async () => {}, move.durationMs);
      else if (move.shortfall === undefined) return;
      else throw new AgentStopped(move.shortfall);
    }
    throw new IncompleteError("the recording ends before the agent does");
  };
}
