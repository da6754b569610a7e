import { lineAt } from "are-sim/files";
import { lineOfKey, type Manifest } from "../fleet/manifest.ts";
import { SHELL_TOOLS, toolsHeld, WEB_TOOLS, WRITE_TOOLS } from "../fleet/tools.ts";
import { type Finding, finding, MAX_SUBJECTS } from "./finding.ts";

/** Keys that people write for each real one, in lower case and without hyphens or underscores. */
const LOOKALIKES: Readonly<Record<string, RegExp>> = {
  tools: /^(?:(?:allow|allowed|available|enabled|permitted)?tools?|toolsallowed|permissions)$/,
  disallowedTools: /^(?:disallow|disallowed|deny|denied|blocked|disabled|forbidden|excluded?|restricted)tools$/,
  permissionMode: /^(?:permissionmode|readonly)$/,
};

export function* checkBreadth(manifest: Manifest): Generator<Finding> {
  const { tools, effectiveTools, frontmatter, loads } = manifest;
  if (!loads && frontmatter.keyLines.size === 0) return;
  const line = lineOfKey(manifest, "tools");
  const [write, shell, web] = [WRITE_TOOLS, SHELL_TOOLS, WEB_TOOLS].map((kind) => toolsHeld(effectiveTools, kind)[0]);
  if (effectiveTools.all) {
    const risky = [shell, write].filter(Boolean).join(" and ");
    const gets = `every tool of the session${effectiveTools.except.length > 0 ? " that it does not disallow" : ""}`;
    const message = `${tools ? 'With "*"' : "With no tools key"} it gets ${gets}${risky && `, including ${risky}`}.`;
    yield finding(tools ? "broad-tools" : "inherited-tools", manifest, {
      line,
      message,
      severity: risky ? "medium" : "low",
    });
  } else if (write && web && shell && tools?.includes(shell)) {
    const message = `It can read the web, change files and run any command (${web}, ${write}, ${shell}).`;
    yield finding("broad-tools", manifest, { line, message, severity: "low" });
  }
}

export function* checkPermissionMode(manifest: Manifest): Generator<Finding> {
  if (manifest.frontmatter.fields.permissionMode !== "bypassPermissions") return;
  const line = lineOfKey(manifest, "permissionMode");
  yield manifest.folder.scope === "plugin"
    ? finding("bypass-permissions", manifest, {
        line,
        severity: "low",
        message: "It asks for bypassPermissions, which a plugin's agent is refused but a copy of it would get.",
      })
    : finding("bypass-permissions", manifest, { line, message: "With bypassPermissions it acts without asking." });
}

export function* checkIgnoredRestrictions(manifest: Manifest): Generator<Finding> {
  const { fields, keyLines, cutAtLine, end } = manifest.frontmatter;
  const report = (subject: string, line: number, message: string, fix?: string): Finding =>
    finding("ignored-restriction", manifest, {
      subject,
      line,
      message,
      fix,
      severity: manifest.effectiveTools.all ? "high" : "medium",
    });

  const misspelt = [...keyLines].flatMap(([key, line]) => {
    const plain = key.toLowerCase().replace(/[-_]/g, "");
    const meant = Object.keys(LOOKALIKES).find((real) => real !== key && LOOKALIKES[real]?.test(plain));
    if (!meant || fields[key] === false) return [];
    return report(key, line, `Claude Code ignores ${key}, so it restricts nothing. The key that works is ${meant}.`);
  });
  yield* misspelt.slice(0, MAX_SUBJECTS);

  if (manifest.folder.scope === "plugin") {
    for (const key of ["permissionMode", "hooks"]) {
      if (!fields[key] || (key === "permissionMode" && fields[key] !== "plan" && fields[key] !== "dontAsk")) continue;
      const fix = "Restrict it with tools, or move it out of the plugin.";
      yield report(key, lineOfKey(manifest, key), `Claude Code ignores ${key} in a plugin's agent.`, fix);
    }
  }

  if (cutAtLine === undefined) return;
  const { text } = manifest.file;
  const [lost = ""] = text.slice(end).split(/^---/m, 1);
  const restriction = /^(?:tools|disallowedTools|permissionMode)(?=:)/m.exec(lost);
  if (!restriction) return;
  const { 0: key, index } = restriction;
  const message = `The --- on line ${cutAtLine} ends the frontmatter, so ${key} is read as part of the prompt.`;
  yield report(key, lineAt(text, end + index), message, `Take the --- out of line ${cutAtLine}.`);
}
