/**
 * `{ ...base, ...more }` for code that runs in every episode. Node 20 gives a literal that starts with a spread and
 * then gains a key a hidden class of its own, which only a full collection frees and which slows all that reads it.
 */
export function merged<Base extends object, More extends object>(base: Base, more: More): Base & More {
  return Object.assign({}, base, more);
}
