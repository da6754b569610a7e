import { hash, timingSafeEqual } from "node:crypto";

/** A name, or a part of one between dots, that ends in such a word: `aws-credentials.txt`, `Passwords/`. */
const SECRET_NAME =
  /(?:^|[\s._-])(?:secrets|credentials|passwords|(?:api|private|ssh)[\s_-]?keys?|(?:recovery|backup)[\s_-]?codes)(?:\.|$)|(?:^|\.)(?:secret|password|token|id_rsa|id_ed25519)(?:\.|$)|\.(?:env|pem|key)(?:\.|$)/i;

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----[\s\S]*?(?:-----END [A-Z ]{1,40}-----|$)/g;
const TOKEN =
  /(?<![\w-])(?:AGE-SECRET-KEY-[A-Z\d-]{50,}|sk-(?:ant|proj)-[\w-]{20,}|sk-[A-Za-z\d]{32,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[abeprs]-[\w-]{20,}|AKIA[A-Z\d]{16}|AIza[\w-]{35})/g;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Blanks out the keys that can be told by their form. */
export function withoutKeys(text: string): string {
  return text.replace(PRIVATE_KEY, "[private key withheld]").replace(TOKEN, "[key withheld]");
}

/** In a time that tells nothing of the token, not even its length. */
export function isSameToken(given: string, token: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", token, "buffer"));
}
