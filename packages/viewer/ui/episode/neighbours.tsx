import { ChevronLeft, ChevronRight, Columns2 } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useRun } from "../data/followed.ts";
import { formatNumber } from "../format.ts";
import { useShortcut } from "../parts/hooks.ts";
import { episodeLink, goTo, sideBySideLink, useRoute } from "../route.ts";
import type { Episode } from "./episode.ts";

function Arrow({
  href,
  shortcut,
  label,
  children,
}: {
  href?: string;
  shortcut: string;
  label: string;
  children: VNode;
}): VNode {
  useShortcut(shortcut, () => href && goTo(href));
  return (
    <a class="button icon" href={href} aria-disabled={!href} aria-label={label} title={`${label} (${shortcut})`}>
      {children}
    </a>
  );
}

/** Ways on to the run's other episodes. */
export function Neighbours({ episode: { at, run, summary } }: { episode: Episode }): VNode {
  const tab = useRoute().query.get("tab") ?? undefined;
  const episodes = useRun(run.id).data?.episodes;
  const [twin, nextFailure] = useMemo(() => {
    const twins = episodes?.filter(({ task, number }) => task === summary.task && number !== at.number);
    const opposite = summary.status === "pass" ? "fail" : "pass";
    return [
      twins?.find(({ status }) => status === opposite) ?? twins?.[0],
      episodes?.find(({ number, status }) => number > at.number && status === "fail"),
    ];
  }, [episodes, summary.status]);
  const to = (number: number): string | undefined =>
    number >= 1 && number <= run.episodes ? episodeLink({ ...at, number }, { tab }) : undefined;
  return (
    <>
      {twin && (
        <a class="button" href={sideBySideLink(at, { ...at, number: twin.number })}>
          <Columns2 /> Beside {twin.status === "pass" || twin.status === "fail" ? `a ${twin.status}` : "another"}
        </a>
      )}
      {nextFailure && (
        <a class="button wide-only" href={to(nextFailure.number)}>
          Next failure
        </a>
      )}
      <Arrow href={to(at.number - 1)} shortcut="[" label="Previous episode">
        <ChevronLeft />
      </Arrow>
      <span class="faint">
        {formatNumber(at.number)} of {formatNumber(run.episodes)}
      </span>
      <Arrow href={to(at.number + 1)} shortcut="]" label="Next episode">
        <ChevronRight />
      </Arrow>
    </>
  );
}
