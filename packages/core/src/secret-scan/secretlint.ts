import { createRequire } from "node:module";
import type { Secret } from "./secret.ts";

interface Report {
  message: { id: string; data: Record<string, string> };
  range: [number, number];
}

/** The part of secretlint's interface for rules that its scanners use. */
interface Scanner {
  meta: { id: string; type: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

/** A long word with a digit or an underscore. To start from those is many times faster than from each letter. */
const LONG_WORD = /[\d_](?:(?<=[\w+/-]{10})|(?=[\w+/-]{10}))(?<=([\w+/-]+))([\w+/-]*)/g;
const RANDOM_STRETCH = /[A-Za-z\d]{26}/;
/** These keys can be too short to look random. */
const SHORT_KEY = /A[KS]IA[A-Z\d]{16}|glpat-|xox[a-z]-|xapp-|dckr_pat_|\/services\/T/;
const CHANGE_OF_CLASS = /[a-z][A-Z]|[A-Za-z]\d|\d[A-Z]/g;
const URL_PASSWORD = /(:\/\/[^\s:/]{1,256}:)([^\s@/]{1,256})@/;

/**
 * Runs secretlint's recommended rules. They are called directly, since its engine is asynchronous, keeps a record of
 * every call, and lets a comment in the text switch the rules off.
 */
export function secretlintFinds(content: string): Secret[] {
  if (!mayHoldSecret(content)) return [];
  const { rules }: { rules: Scanner[] } = createRequire(import.meta.url)("./secretlint-rules.cjs");
  const found: Secret[] = [];
  for (const { meta, create } of rules.filter((rule) => rule.meta.type === "scanner")) {
    const context = {
      createTranslator: () => (id: string, data: object) => ({ id, data }),
      ignore(): void {},
      report(report: Report): void {
        if (report.message.id !== "AWSAccountID") found.push(secretOf(report, meta.id, content));
      },
    };
    create(context, { enableIDScanRule: true }).file({ content });
  }
  return found;
}

/** Most texts hold nothing that a rule could match, and need not wait for the rules to load. */
function mayHoldSecret(text: string): boolean {
  for (const [, start = "", rest = ""] of text.matchAll(LONG_WORD)) {
    const word = start + rest;
    const isHash = /^[\da-f-]+$/.test(word);
    if (!isHash && (RANDOM_STRETCH.test(word) || (word.match(CHANGE_OF_CLASS)?.length ?? 0) > 5)) return true;
  }
  return SHORT_KEY.test(text) || URL_PASSWORD.test(text);
}

function secretOf({ message, range }: Report, rule: string, content: string): Secret {
  // Some rules' ranges start at the name before the value.
  const value = Object.values(message.data).find((text) => text.length === range[1] - range[0]);
  const start = value ? content.indexOf(value, range[0]) : range[0];
  const end = start + range[1] - range[0];
  const url = URL_PASSWORD.exec(content.slice(start, end));
  if (!url) {
    const service = rule.replace(/^.*-rule-/, "");
    return { kind: service === "privatekey" ? "private key" : `${service} key`, start, end };
  }
  const [, user = "", password = ""] = url;
  const at = start + url.index + user.length;
  return { kind: "password", start: at, end: at + password.length };
}
