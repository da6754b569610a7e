import { Plus, X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { choicesOf, nameOf, resolved, type Schema, variantsOf } from "./schema.ts";

/**
 * The form's own elements hold what was typed. Each says in `data-read` how its value is read,
 * and in `data-key` under which name, so `readForm` needs no second copy of it.
 */
interface Props {
  name: string;
  schema: Schema;
  root: Schema;
  isRequired: boolean;
  /** What stands beside the label. */
  control?: ComponentChildren;
}

function Label({ name, schema, isRequired, control, id }: Props & { id?: string }): VNode {
  return (
    <div class="label">
      {id ? <label for={id}>{name}</label> : <span>{name}</span>}
      {!isRequired && <small>optional</small>}
      {control}
      {schema.description && <small class="help">{schema.description}</small>}
    </div>
  );
}

const SmallButton = ({ label, onClick, children }: { label: string; onClick(): void; children: VNode }): VNode => (
  <button type="button" class="icon small" aria-label={label} title={label} onClick={onClick}>
    {children}
  </button>
);

function Input(props: Props): VNode {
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

export function Properties({ schema, root }: Pick<Props, "schema" | "root">): VNode {
  return (
    <>
      {Object.entries(schema.properties ?? {}).map(([name, property]) => (
        <Field key={name} {...{ name, root }} schema={property} isRequired={schema.required?.includes(name) ?? false} />
      ))}
    </>
  );
}

function List({ name, schema, root, isRequired }: Props): VNode {
  const [keys, setKeys] = useState(() =>
    Array.from({ length: schema.minItems ?? (isRequired ? 0 : 1) }, (_, key) => key),
  );
  return (
    <>
      {keys.map((key, at) => (
        <Field
          key={key}
          name={`${name} ${at + 1}`}
          schema={schema.items ?? {}}
          root={root}
          isRequired
          control={
            <SmallButton label={`Remove ${name} ${at + 1}`} onClick={() => setKeys(keys.toSpliced(at, 1))}>
              <X />
            </SmallButton>
          }
        />
      ))}
      <button
        type="button"
        class="quiet"
        disabled={keys.length === schema.maxItems}
        onClick={() => setKeys([...keys, (keys.at(-1) ?? 0) + 1])}
      >
        <Plus /> Add to {name}
      </button>
    </>
  );
}

/** An optional one is left out until it is asked for, which also ends a schema that holds itself. */
function Group(props: Props): VNode {
  const { name, schema, isRequired } = props;
  const [isSet, setIsSet] = useState(isRequired);
  const toggle = !isRequired && (
    <SmallButton label={`${isSet ? "Unset" : "Set"} ${name}`} onClick={() => setIsSet(!isSet)}>
      {isSet ? <X /> : <Plus />}
    </SmallButton>
  );
  return (
    <div class="field">
      <Label {...props} control={[props.control, toggle]} />
      {isSet && (
        <fieldset aria-label={name} data-key={name} data-read={schema.type === "array" ? "list" : "object"}>
          {schema.type === "array" ? <List {...props} /> : <Properties {...props} />}
        </fieldset>
      )}
    </div>
  );
}

function Union({ variants, ...props }: Props & { variants: Schema[] }): VNode {
  const [chosen, setChosen] = useState(0);
  const { description, default: fallback } = props.schema;
  const menu = (
    <select
      class="small"
      aria-label={`Form of ${props.name}`}
      value={chosen}
      onChange={(event) => setChosen(Number(event.currentTarget.value))}
    >
      {variants.map((variant, at) => (
        <option key={at} value={at}>
          {nameOf(resolved(variant, props.root))}
        </option>
      ))}
    </select>
  );
  return (
    <Field
      key={chosen}
      {...props}
      schema={{ description, default: fallback, ...variants[chosen] }}
      control={[props.control, variants.length > 1 && menu]}
    />
  );
}

function Field(props: Props): VNode {
  const schema = resolved(props.schema, props.root);
  // Where null is the default, leaving the field empty says the same.
  const variants = variantsOf(schema)?.filter(({ type }) => type !== "null" || schema.default !== null);
  if (variants) return <Union {...props} {...{ schema, variants }} />;
  const isGroup = schema.type === "array" ? !schema.prefixItems : Object.keys(schema.properties ?? {}).length > 0;
  return isGroup ? <Group {...props} schema={schema} /> : <Input {...props} schema={schema} />;
}
