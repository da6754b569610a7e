import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The built browser app. */
export interface Assets {
  script: string;
  style: string;
}

export function readAssets(folder: string): Assets {
  return { script: readFileSync(join(folder, "app.js"), "utf8"), style: readFileSync(join(folder, "app.css"), "utf8") };
}

/** Nothing loads or runs but what `sources` allow. */
export function policyOf(sources: { script: string; style: string; connect: string }): string {
  return [
    "default-src 'none'",
    `script-src ${sources.script}`,
    `style-src ${sources.style}`,
    `connect-src ${sources.connect}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/** Both parts are HTML. */
export function pageOf({ head, tail }: { head: string; tail: string }): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${head}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>are-sim</title>
</head>
<body>
<div id="app"></div>
<noscript>The viewer needs JavaScript.</noscript>
${tail}
</body>
</html>
`;
}
