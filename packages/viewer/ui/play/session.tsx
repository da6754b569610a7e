import { Clock, FastForward, Send } from "lucide-preact";
import type { VNode } from "preact";
import type { PlayState } from "../../src/api.ts";
import { formatMoment, originOf } from "../format.ts";
import { Card, PageHead } from "../parts/layout.tsx";
import { Problem } from "../parts/states.tsx";
import { Verdict } from "../parts/verdict.tsx";
import { episodeLink, link } from "../route.ts";
import { Log } from "./log.tsx";
import { ToolForm } from "./tool-form.tsx";
import { textIn, useAction } from "./use-action.ts";
import { useSession } from "./use-session.ts";

export function Session({ loaded }: { loaded: PlayState }): VNode {
  const [{ scenario, tools, now, log, episode, verdict }, send] = useSession(loaded);
  const { error, submit } = useAction();
  const wait = (form: HTMLFormElement): Promise<void> => {
    const seconds = textIn(form, "seconds");
    return send({ move: "wait", seconds: seconds ? Number(seconds) : undefined });
  };
  const reply = async (form: HTMLFormElement): Promise<void> => {
    const text = textIn(form, "text");
    await send({ move: "reply", text });
    // The next reply may have been begun meanwhile.
    if (textIn(form, "text") === text) form.reset();
  };
  return (
    <>
      <PageHead title={scenario} trail={{ [link("play")]: "Play" }}>
        <span class="status now" role="timer" aria-label="Virtual clock">
          <Clock /> {formatMoment(now)}
        </span>
        {verdict ? (
          <a class="button" href={link("play", { scenario })}>
            Play again
          </a>
        ) : (
          (["abandon", "finish"] as const).map((move) => (
            <form key={move} onSubmit={submit(() => send({ move }))}>
              <button type="submit">{move === "finish" ? "Get the verdict" : "Abandon"}</button>
            </form>
          ))
        )}
      </PageHead>
      {error && <Problem>{error}</Problem>}
      {verdict && (
        <Verdict {...verdict}>
          <a href={episodeLink(episode)}>Open the episode</a>
        </Verdict>
      )}
      <div class="split">
        <div class="stack">
          <Log entries={log} origin={originOf(log[0]?.time ?? now)} />
          {!verdict && (
            <div class="columns even">
              <Card title="Move the clock" note="To the next notification">
                <form class="in-line" onSubmit={submit(wait)}>
                  <input
                    name="seconds"
                    type="number"
                    min={0}
                    step="any"
                    aria-label="Seconds"
                    placeholder="Seconds at most (optional)"
                  />
                  <button type="submit">
                    <FastForward /> Wait
                  </button>
                </form>
              </Card>
              <Card title="Reply to the user" note="The last reply is judged">
                <form class="in-line" onSubmit={submit(reply)}>
                  <textarea name="text" aria-label="Reply" rows={1} required />
                  <button type="submit">
                    <Send /> Send
                  </button>
                </form>
              </Card>
            </div>
          )}
        </div>
        {!verdict && (
          <div class="stack scrolls moves">
            <ToolForm tools={tools} send={send} />
          </div>
        )}
      </div>
    </>
  );
}
