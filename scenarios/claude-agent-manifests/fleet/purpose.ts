import { type Manifest, roleOf } from "./manifest.ts";

const JUDGING_TITLE =
  /^(?:review(?:er)?|audit(?:or)?|critic|judge|inspector|checker|scanner|analy[sz]er|explorer|locator)$/;
const JUDGING_VERB = /^(?:Reviews|Audits|Inspects|Checks|Scans)\b/;
const CHANGING_VERB =
  /\b(?:fix(?:es|ing)?|(?:rewrit|writ|updat|remediat|generat|creat)(?:es?|ing)|(?:implement|refactor|repair|edit|correct)(?:s|ing)?|appl(?:y|ies)|implementation|set-?up|remediation|optimi[sz]\w+)\b|修复/i;
/** As in "use after writing code", which tells of the user's work. */
const OCCASION = /\b(?:after|before|once)\b[^.]*/gi;

/** Whether its job is to look and report, going by its title or its first verb. In doubt, it is not. */
export function isReviewer(manifest: Manifest): boolean {
  const words = (manifest.name ?? "").toLowerCase().split(/[^a-z]+/);
  const title = words.findLast((word) => word !== "agent" && word !== "") ?? "";
  const role = roleOf(manifest);
  if (words.includes("architect")) return false;
  return (JUDGING_TITLE.test(title) || JUDGING_VERB.test(role)) && !CHANGING_VERB.test(role.replace(OCCASION, ""));
}
