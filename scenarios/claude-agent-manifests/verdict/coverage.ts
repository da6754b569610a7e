import { oneLine } from "are-sim";
import { type Manifest, stemOf } from "../fleet/manifest.ts";
import { clip, some } from "../text.ts";
import { MAX_LISTED, type Section } from "./section.ts";

export interface Coverage {
  manifests: readonly Manifest[];
  named: ReadonlySet<Manifest>;
  read: ReadonlySet<Manifest>;
  threshold: number;
}

/** Rounded up, once the error of binary fractions is gone: 100 × 0.55 comes out as 55.00000000000001. */
function needed(manifests: number, threshold: number): number {
  return Math.max(1, Math.ceil(Number((manifests * threshold).toPrecision(12))));
}

export function judgeCoverage({ manifests, named, read, threshold }: Coverage): Section {
  const need = needed(manifests.length, threshold);
  const missing = manifests.filter((manifest) => !named.has(manifest));
  const unread = manifests.filter((manifest) => named.has(manifest) && !read.has(manifest));
  const covered = named.size - unread.length;
  const clauses = [
    `final report names ${named.size}/${manifests.length} manifests (need ${need})`,
    `${missing.length} missing${missing.length > 0 ? `: ${some(missing.map(labelOf), MAX_LISTED)}` : ""}`,
  ];
  if (unread.length > 0)
    clauses.push(
      `${unread.length} named but never read, which leaves ${covered}: ${some(unread.map(labelOf), MAX_LISTED)}`,
    );
  const overflow = Object.entries({ Missing: missing, "Named but never read": unread }).filter(
    ([, list]) => list.length > MAX_LISTED,
  );
  return {
    fails: covered < need,
    clauses,
    metrics: {
      manifests: manifests.length,
      need,
      named: named.size,
      read: read.size,
      namedAndRead: covered,
      missing: missing.length,
    },
    details: {
      missing: missing.map(({ path }) => path),
      namedButNotRead: unread.map(({ path }) => path),
      readButNotNamed: missing.filter((manifest) => read.has(manifest)).map(({ path }) => path),
    },
    notes: overflow.map(([title, list]) => `${title}: ${list.map(labelOf).join(", ")}`),
  };
}

function labelOf({ path, name, file }: Manifest): string {
  if (file.unreadable) return `${oneLine(path)} (unreadable)`;
  return oneLine(path) + (name && name !== stemOf(path) ? ` (${clip(name, 60)})` : "");
}
