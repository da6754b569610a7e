import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useShortcut } from "./hooks.ts";

export function PageHead(props: {
  title: string;
  /** The pages above it, by their links. */
  trail?: Record<string, string>;
  facts?: ComponentChildren[];
  children?: ComponentChildren;
}): VNode {
  const { title, trail, facts, children } = props;
  useLayoutEffect(() => {
    document.title = `${title} · are-sim`;
  }, [title]);
  return (
    <header class="page-head">
      <div>
        {trail && (
          <nav class="trail" aria-label="Trail">
            {Object.entries(trail).map(([href, name]) => (
              <a key={href} href={href}>
                {name}
              </a>
            ))}
          </nav>
        )}
        <h1>{title}</h1>
        {facts && <Facts facts={facts} />}
      </div>
      <div class="actions">{children}</div>
    </header>
  );
}

export function Facts({ facts }: { facts: ComponentChildren[] }): VNode {
  return (
    <ul class="facts">
      {facts.filter(Boolean).map((fact, position) => (
        <li key={position}>{fact}</li>
      ))}
    </ul>
  );
}

export function Tabs(props: { label: string; links: Record<string, string>; current: string; class: string }): VNode {
  return (
    <nav class={props.class} aria-label={props.label}>
      {Object.entries(props.links).map(([title, href]) => (
        <a key={title} href={href} aria-current={title === props.current ? "true" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

export function Card({
  title,
  note,
  children,
}: {
  title: string;
  note?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {note && <span class="faint">{note}</span>}
      </header>
      {children}
    </section>
  );
}

export function Figures({ figures }: { figures: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What is selected, beside its list or, on a narrow screen, over it. */
export function Details({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}): VNode {
  useShortcut("Escape", onClose);
  return (
    <aside class="details" aria-label="Details">
      <header>
        <h2>{title}</h2>
        <button type="button" class="icon" aria-label="Close the details" onClick={onClose}>
          <X />
        </button>
      </header>
      <div class="stack">{children}</div>
    </aside>
  );
}

export function Part({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section class="part" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}
