import { Plus, X } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Input, Label, type Props } from "./input.tsx";
import { nameOf, resolved, type Schema, variantsOf } from "./schema.ts";

const SmallButton = ({ label, onClick, children }: { label: string; onClick(): void; children: VNode }): VNode => (
  <button type="button" class="icon small" aria-label={label} title={label} onClick={onClick}>
    {children}
  </button>
);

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
  const isGroup = schema.type === "array" || Object.keys(schema.properties ?? {}).length > 0;
  return isGroup ? <Group {...props} schema={schema} /> : <Input {...props} schema={schema} />;
}
