/** Where a secret stands in a text. */
export interface Secret {
  /** Such as `github key`, `private key` or `password`. */
  kind: string;
  start: number;
  end: number;
}
