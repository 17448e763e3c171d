import { Trash2 } from "lucide-react";
import { type ReactNode, useContext, useState } from "react";
import { IconButton } from "../../conversation/IconButton";
import { inWords } from "../parts/values";
import { FormContext } from "./context";
import { Input } from "./Input";
import {
  definition,
  entrySchema,
  type Fields,
  isFields,
  type Path,
  type Schema,
  shapeOf,
} from "./schema";

interface Props {
  schema: Schema;
  value: unknown;
  path: Path;
}

/** An object's fields. Those that are optional, empty and not among `first` are folded away. */
export function FieldSet({
  schema,
  value,
  path,
  first = [],
  omit = [],
}: Props & { first?: string[]; omit?: string[] }) {
  const fields = isFields(value) ? value : {};
  const { properties = {}, required = [] } = schema;
  // Decided once, so that a field does not jump away while it is being filled in.
  const [filled] = useState(() =>
    Object.keys(fields).filter((name) => isSet(fields[name], properties[name])),
  );
  const names = Object.keys(properties).filter((name) => !omit.includes(name));
  const usual = [...new Set([...first, ...required, ...filled])].filter((name) =>
    names.includes(name),
  );
  const [shown, folded] =
    names.length > 4 ? [usual, names.filter((name) => !usual.includes(name))] : [names, []];
  const field = (name: string) => (
    <Field
      key={name}
      label={inWords(name)}
      schema={properties[name] ?? {}}
      value={fields[name]}
      path={[...path, name]}
    />
  );
  return (
    <>
      {shown.map(field)}
      {folded.length > 0 && (
        <details className="more">
          <summary>More options</summary>
          <div className="stack">{folded.map(field)}</div>
        </details>
      )}
    </>
  );
}

const isSet = (value: unknown, schema: Schema = {}) =>
  value != null && JSON.stringify(value) !== JSON.stringify(schema.default);

export function Field({
  label,
  schema,
  value,
  path,
  removable,
}: Props & { label: string; removable?: boolean }): ReactNode {
  const { root, onChange } = useContext(FormContext);
  const shape = shapeOf(root, schema, value);
  const remove = (
    <IconButton
      icon={Trash2}
      size={14}
      label={`Remove ${label}`}
      onClick={() => onChange(path, undefined)}
    />
  );
  const group = (children: ReactNode, canRemove = removable) => (
    <fieldset>
      <legend>
        {label} {canRemove && remove}
      </legend>
      {schema.description && <small>{schema.description}</small>}
      {children}
    </fieldset>
  );

  if (shape.discriminator) return group(<Typed schema={shape} value={value} path={path} />);
  if (shape.properties) {
    if (isFields(value))
      return group(
        <FieldSet schema={shape} value={value} path={path} />,
        removable ?? !!schema.anyOf,
      );
    return <Add label={label.toLowerCase()} onAdd={() => onChange(path, {})} />;
  }
  if (shape.type === "object")
    return group(<Entries label={label} schema={entrySchema(shape)} value={value} path={path} />);
  const items = Array.isArray(value) ? (value as unknown[]) : [];
  if (shape.items && (shapeOf(root, shape.items).properties || items.some(isFields))) {
    return group(
      <>
        {items.map((item, index) => (
          <Field
            key={`${index} of ${items.length}`}
            label={`No. ${index + 1}`}
            schema={shape.items ?? {}}
            value={item}
            path={[...path, index]}
            removable
          />
        ))}
        <Add label="one" onAdd={() => onChange(path, [...items, {}])} />
      </>,
    );
  }
  const input = (
    <Input
      label={label}
      schema={{ ...schema, ...shape }}
      value={value}
      path={path}
      staysWhenEmpty={removable}
    />
  );
  return removable ? (
    <div className="entry">
      {input}
      {remove}
    </div>
  ) : (
    input
  );
}

/** One of several shapes, told apart by its `type`. */
export function Typed({ schema, value, path }: Props) {
  const form = useContext(FormContext);
  const mapping = schema.discriminator?.mapping ?? {};
  const fields = isFields(value) ? value : {};
  const shapeFor = (type: unknown) => definition(form.root, mapping[String(type)]);

  function retype(_: Path, type: unknown) {
    const kept = Object.entries(fields).filter(
      ([name]) => name in (shapeFor(type).properties ?? {}),
    );
    form.onChange(path, { ...Object.fromEntries(kept), type });
  }

  return (
    <>
      <FormContext value={{ ...form, onChange: retype }}>
        <Input
          label="Type"
          schema={{ enum: Object.keys(mapping), default: "" }}
          value={fields.type}
          path={[...path, "type"]}
        />
      </FormContext>
      <FieldSet
        key={String(fields.type)}
        schema={shapeFor(fields.type)}
        value={value}
        path={path}
        first={["choices"]}
        omit={["type"]}
      />
    </>
  );
}

function Entries({ label, schema, value, path }: Props & { label: string }) {
  const { root, onChange } = useContext(FormContext);
  const [name, setName] = useState("");
  const entries: Fields = isFields(value) ? value : {};
  const shape = shapeOf(root, schema);

  function add() {
    if (!name.trim() || name.trim() in entries) return;
    const blank = shape.discriminator
      ? { type: "text" }
      : shape.properties
        ? {}
        : shape.items
          ? []
          : "";
    onChange([...path, name.trim()], blank);
    setName("");
  }

  return (
    <>
      {Object.entries(entries).map(([key, entry]) => (
        <Field
          key={key}
          label={key}
          schema={schema}
          value={entry}
          path={[...path, key]}
          removable
        />
      ))}
      <div className="entry">
        <input
          className="field"
          aria-label={`New entry in ${label}`}
          placeholder="Name"
          value={name}
          onChange={(event) => setName(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            add();
          }}
        />
        <Add label="" onAdd={add} />
      </div>
    </>
  );
}

const Add = ({ label, onAdd }: { label: string; onAdd: () => void }) => (
  <button type="button" className="button add" onClick={onAdd}>
    Add {label}
  </button>
);
