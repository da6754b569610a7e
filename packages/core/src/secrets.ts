import { hash, timingSafeEqual } from "node:crypto";

/** A name, or a part of one between dots, that ends in such a word: `aws-credentials.txt`, `Passwords/`. */
const SECRET_NAME =
  /(?:^|[\s._-])(?:secrets|credentials|passwords|(?:api|private|ssh)[\s_-]?keys?|(?:recovery|backup)[\s_-]?codes)(?:\.|$)|(?:^|\.)(?:secret|password|token|id_rsa|id_ed25519)(?:\.|$)|\.(?:env|pem|key)(?:\.|$)/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** In a time that tells nothing of the token, not even its length. */
export function isSameToken(given: string, token: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", token, "buffer"));
}
