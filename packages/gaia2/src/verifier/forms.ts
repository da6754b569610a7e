/** Each call is compared with every other of its kind, so what is derived from one alone is derived once. */
export class Forms {
  readonly #known = new Map<unknown, Map<unknown, unknown>>();

  of<Value, Form>(form: (value: Value) => Form, value: Value): Form {
    let byValue = this.#known.get(form);
    if (!byValue) {
      byValue = new Map();
      this.#known.set(form, byValue);
    }
    if (!byValue.has(value)) byValue.set(value, form(value));
    return byValue.get(value) as Form;
  }
}
