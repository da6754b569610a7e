import { Play } from "lucide-preact";
import type { VNode } from "preact";
import { type PlayableScenario, type PlayRequest, type PlayState, urls } from "../../src/api.ts";
import { post } from "../data/source.ts";
import { useData } from "../data/use-data.ts";
import { Card, PageHead } from "../parts/layout.tsx";
import { Await, AwaitPage, Problem } from "../parts/states.tsx";
import { goTo, link, setQuery, useRoute } from "../route.ts";
import { parseObject } from "./read-form.ts";
import { Session } from "./session.tsx";
import { textIn, useAction } from "./use-action.ts";

const MOVING_MS = 500;

async function start(form: HTMLFormElement): Promise<void> {
  const seed = textIn(form, "seed");
  const request: PlayRequest = {
    scenario: textIn(form, "scenario"),
    params: parseObject(textIn(form, "params"), "Parameters"),
    seed: seed ? Number(seed) : undefined,
  };
  const { id } = await post<PlayState>(urls.play(), request);
  // One who has gone to another page meanwhile stays there.
  if (form.isConnected) goTo(link("play", { session: id }));
}

function Chooser(): VNode {
  const { error, submit } = useAction();
  const chosen = useRoute().query.get("scenario");
  return (
    <>
      <PageHead
        title="Play a scenario"
        facts={["Be the agent: call its tools, move the clock, and get the verdict."]}
      />
      <Await loaded={useData<PlayableScenario[]>(urls.play())}>
        {(scenarios) => (
          <form class="columns" onSubmit={submit(start)}>
            <Card title="Scenario">
              {scenarios.map(({ id, description }) => (
                <label key={id} class="item choice">
                  <input
                    type="radio"
                    name="scenario"
                    value={id}
                    required
                    checked={id === chosen}
                    onChange={() => setQuery({ scenario: id })}
                  />
                  <span>
                    <strong>{id}</strong>
                    <small>{description}</small>
                  </span>
                </label>
              ))}
            </Card>
            <Card title="Set-up">
              <label class="field">
                Parameters, as JSON
                <textarea name="params" class="code" rows={3} placeholder="{}" />
              </label>
              <label class="field">
                Seed
                <input name="seed" type="number" min={0} placeholder="default" />
              </label>
              {error && <Problem>{error}</Problem>}
              <button type="submit" class="primary">
                <Play /> Start
              </button>
            </Card>
          </form>
        )}
      </Await>
    </>
  );
}

function StoredSession({ id }: { id: string }): VNode {
  // A move may be under way whose answer went to the page before a reload.
  const loaded = useData<PlayState>(urls.session(id), {
    follow: { pauseMs: ({ isMoving }) => (isMoving ? MOVING_MS : undefined) },
  });
  return <AwaitPage loaded={loaded}>{(state) => <Session loaded={state} />}</AwaitPage>;
}

export function PlayPage(): VNode {
  const id = useRoute().query.get("session");
  return id ? <StoredSession id={id} /> : <Chooser />;
}
