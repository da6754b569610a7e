import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import { choicesOf, type Schema } from "./schema.ts";

/**
 * The form's own elements hold what was typed. Each says in `data-read` how its value is read,
 * and in `data-key` under which name, so `readForm` needs no second copy of it.
 */
export interface Props {
  name: string;
  schema: Schema;
  root: Schema;
  isRequired: boolean;
  /** What stands beside the label. */
  control?: ComponentChildren;
}

export function Label({ name, schema, isRequired, control, id }: Props & { id?: string }): VNode {
  return (
    <div class="label">
      {id ? <label for={id}>{name}</label> : <span>{name}</span>}
      {!isRequired && <small>optional</small>}
      {control}
      {schema.description && <small class="help">{schema.description}</small>}
    </div>
  );
}

export function Input(props: Props): VNode {
  const { name, schema, isRequired } = props;
  const id = useId();
  const choices = choicesOf(schema);
  const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  const fallback = (schema.default ?? null) === null ? undefined : `default: ${shown(schema.default)}`;
  const common = { id, required: isRequired, "data-key": name, "data-read": "json" };
  return (
    <div class="field">
      <Label {...props} id={id} />
      {choices ? (
        <select {...common}>
          {(choices.length > 1 || !isRequired) && (
            <option value="">{fallback ?? (isRequired ? "Choose…" : "Not set")}</option>
          )}
          {choices.map((choice) => (
            <option key={shown(choice)} value={JSON.stringify(choice)}>
              {shown(choice)}
            </option>
          ))}
        </select>
      ) : schema.type === "number" || schema.type === "integer" ? (
        <input
          {...common}
          data-read="number"
          type="number"
          step={schema.type === "integer" ? 1 : "any"}
          min={schema.minimum === Number.MIN_SAFE_INTEGER ? undefined : schema.minimum}
          max={schema.maximum}
          placeholder={fallback}
        />
      ) : schema.type === "string" ? (
        <textarea {...common} data-read="text" rows={1} placeholder={fallback} />
      ) : (
        <textarea {...common} class="code" rows={2} placeholder={fallback ?? "JSON"} />
      )}
    </div>
  );
}
