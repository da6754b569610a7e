/** Copies arrays, plain objects, Maps, Sets and Dates. `structuredClone` would refuse a function and strip a class. */
export function copyData(value: unknown, copies: Map<unknown, unknown> = new Map()): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const copyOf = (item: unknown): unknown => copyData(item, copies);
  const keep = <Copy>(copy: Copy): Copy => {
    copies.set(value, copy);
    return copy;
  };
  switch (Object.getPrototypeOf(value)) {
    case Date.prototype:
      return keep(new Date(value as Date));
    case Set.prototype:
      return keep(new Set(Array.from(value as Set<unknown>, copyOf)));
    case Map.prototype:
      return keep(new Map(Array.from(value as Map<unknown, unknown>, ([key, item]) => [key, copyOf(item)])));
    case Array.prototype:
    case Object.prototype: {
      const copy = keep(Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
      for (const key of Object.keys(copy)) copy[key] = copyOf(copy[key]);
      return copy;
    }
    default:
      return value;
  }
}
