interface Known {
  get(value: unknown): unknown;
  set(value: unknown, form: unknown): unknown;
}

/** A call is compared with many others, and again in each turn, so what is derived from one alone is derived once. */
export class Forms {
  readonly #known = new Map<unknown, { ofObjects: Known; ofOthers: Known }>();

  of<Value, Form>(form: (value: Value) => Form, value: Value): Form {
    let known = this.#known.get(form);
    if (!known) {
      // Each turn makes the objects anew, so they must not pile up.
      known = { ofObjects: new WeakMap(), ofOthers: new Map() };
      this.#known.set(form, known);
    }
    const byValue = typeof value === "object" && value !== null ? known.ofObjects : known.ofOthers;
    let result = byValue.get(value) as Form | undefined;
    if (result === undefined) {
      result = form(value);
      byValue.set(value, result);
    }
    return result;
  }
}
