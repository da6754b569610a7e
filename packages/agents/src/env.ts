/** Environment variables. Node's own type would make users' type checks need @types/node. */
export type Env = Record<string, string | undefined>;
