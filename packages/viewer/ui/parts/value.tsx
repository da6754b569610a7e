import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { countOf } from "../format.ts";
import { Some, Text } from "./text.tsx";

interface Props {
  value: unknown;
  /** Evidence to mark. What holds it starts open. */
  quote?: RegExp;
  depth?: number;
  startsClosed?: boolean;
}

const OPEN_DEPTH = 3;
const OPEN_SIBLINGS = 10;

const isBranch = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

const holds = (value: unknown, quote: RegExp): boolean =>
  isBranch(value) ? Object.values(value).some((each) => holds(each, quote)) : quote.test(String(value));

function Branch({
  name,
  value,
  quote,
  depth,
  startsOpen,
}: Props & { name: string; value: object; startsOpen: boolean }): VNode {
  const [isOpen, setIsOpen] = useState(() => startsOpen || (quote !== undefined && holds(value, quote)));
  return (
    <details open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>
        <span class="key">{name}</span>{" "}
        <span class="faint">({countOf(Object.keys(value).length, Array.isArray(value) ? "item" : "field")})</span>
      </summary>
      {isOpen && <Value value={value} quote={quote} depth={depth} />}
    </details>
  );
}

/** JSON as a tree, with strings as the text that they are. */
export function Value({ value, quote, depth = 0, startsClosed }: Props): VNode {
  if (typeof value === "string" && value !== "")
    return (
      <div class="value">
        <Text text={value} quote={quote} limit={depth > 0 ? 1500 : undefined} />
      </div>
    );
  if (!isBranch(value)) return <div class="value literal">{JSON.stringify(value ?? null)}</div>;
  const entries = Object.entries(value);
  const quoted = quote ? entries.findIndex(([, each]) => holds(each, quote)) : -1;
  return (
    <div class="value">
      <Some of={entries} first={Math.max(50, quoted + 1)}>
        {([name, each], position) =>
          isBranch(each) ? (
            <Branch
              key={name}
              {...{ name, quote }}
              value={each}
              depth={depth + 1}
              startsOpen={!startsClosed && depth < OPEN_DEPTH && position < OPEN_SIBLINGS}
            />
          ) : (
            <div key={name} class="entry">
              <span class="key">{name}</span>
              <Value value={each} quote={quote} depth={depth + 1} />
            </div>
          )
        }
      </Some>
    </div>
  );
}
