import { useRef, useState } from "preact/hooks";
import { type PlayMove, type PlayState, urls } from "../../src/api.ts";
import { post } from "../data/source.ts";

/** Answers may come in any order. A log only grows, and a verdict is final. */
const laterOf = (a: PlayState, b: PlayState): PlayState =>
  a.verdict || (!b.verdict && a.log.length > b.log.length) ? a : b;

/** Moves are sent in the order in which they were made, but one that hangs does not hold up the way out. */
export function useSession(loaded: PlayState): [PlayState, (move: PlayMove) => Promise<void>] {
  const [answered, setAnswered] = useState(loaded);
  const lastMove = useRef(Promise.resolve());
  const make = async (move: PlayMove): Promise<void> => {
    const state = await post<PlayState>(urls.session(loaded.id), move);
    setAnswered((known) => laterOf(known, state));
  };
  const send = (move: PlayMove): Promise<void> => {
    if (move.move === "abandon") return make(move);
    const made = lastMove.current.then(() => make(move));
    lastMove.current = made.catch(() => {});
    return made;
  };
  return [laterOf(answered, loaded), send];
}
