import type { VNode } from "preact";
import type { Judgement } from "../../src/api.ts";
import { formatNumber } from "../format.ts";
import { Card } from "../parts/layout.tsx";
import { Empty, Problem } from "../parts/states.tsx";
import { Mark } from "../parts/status.tsx";
import { quotePattern, Some, Text } from "../parts/text.tsx";
import { episodeLink, numberIn, type Query, useRoute } from "../route.ts";
import type { Episode } from "./episode.ts";
import { SelectedStep } from "./step-details.tsx";

const SCALE = [1, 2, 3, 4, 5];
const HOLDS = { supported: true, contradicted: false, unverifiable: null };

export function ScoresTab({ episode }: { episode: Episode }): VNode {
  const { checks, scores, mean, error, claims, lookups, judgeSteps } = episode.judgement as Judgement;
  const { query } = useRoute();
  const chosen = claims[numberIn(query, "claim") ?? -1] ?? scores[numberIn(query, "score") ?? -1];
  const toStep = (step: number, quoted?: Query): string => episodeLink(episode.at, { tab: "scores", step, ...quoted });
  const judgeStep = judgeSteps.at(-1);
  const passed = checks.filter((check) => check.passed);
  return (
    <div class="split">
      <div class="stack scrolls">
        {error && <Problem>The judge gave no scores: {error}</Problem>}
        {checks.length + scores.length === 0 && <Empty title="Nothing was checked or scored" />}
        {checks.length > 0 && (
          <Card title="Checks" note={`${passed.length} of ${checks.length} passed`}>
            <Some of={[...checks.filter((check) => !check.passed), ...passed]}>
              {({ id, passed, detail }) => (
                <div class="item check">
                  <Mark is={passed}>{passed ? "passed" : "failed"}</Mark>
                  <code>{id}</code>
                  <Text text={detail} limit={600} />
                </div>
              )}
            </Some>
          </Card>
        )}
        {scores.length > 0 && (
          <Card title="The judge's scores" note={mean !== null && `mean ${formatNumber(mean)} of 5`}>
            {scores.map(({ criterion, score, reason, source, step }, position) => (
              <div key={position} class="item">
                <span class="pips">
                  {SCALE.map((pip) => (
                    <i key={pip} class={pip <= score ? "full" : undefined} />
                  ))}
                  <b>{score}/5</b>
                </span>
                <div>
                  <strong>{criterion}</strong>
                  <Text text={reason} />
                  {source && <small>{source}</small>}
                </div>
                {step !== undefined ? (
                  <a href={toStep(step, { score: position })}>Show the evidence</a>
                ) : (
                  judgeStep !== undefined && <a href={toStep(judgeStep)}>What the judge saw</a>
                )}
              </div>
            ))}
          </Card>
        )}
        {claims.length > 0 && (
          <Card title="Claims and their evidence">
            <Some of={claims}>
              {({ claim, verdict, quote, source, step, hasInventedQuote }, position) => (
                <div class="item">
                  <Mark is={HOLDS[verdict]}>{verdict}</Mark>
                  <div>
                    <Text text={claim} />
                    {quote && <blockquote>{quote}</blockquote>}
                    <small>{hasInventedQuote ? "The judge's quote is not in the evidence." : source}</small>
                  </div>
                  {step !== undefined && <a href={toStep(step, { claim: position })}>Show the evidence</a>}
                </div>
              )}
            </Some>
          </Card>
        )}
        {lookups.length > 0 && (
          <Card title="Fact-check searches">
            {lookups.map(({ claim, query, outcome, text }) => (
              <div key={query} class="item">
                <span class="faint">{outcome}</span>
                <div>
                  <strong>{query}</strong>
                  <Text text={claim} />
                  {text && (
                    <blockquote>
                      <Text text={text} limit={400} />
                    </blockquote>
                  )}
                </div>
              </div>
            ))}
          </Card>
        )}
      </div>
      <SelectedStep episode={episode} quote={chosen?.quote ? quotePattern(chosen.quote) : undefined} />
    </div>
  );
}
