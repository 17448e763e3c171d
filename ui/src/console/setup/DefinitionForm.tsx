import { useState } from "react";
import { toast } from "sonner";
import { api, unchanged, unwrap } from "../api";
import { FormContext } from "../forms/context";
import { FieldSet } from "../forms/FieldSet";
import { Input } from "../forms/Input";
import { type Fields, type Path, withValue } from "../forms/schema";
import { useReferences } from "../forms/useReferences";
import { useSchema } from "../forms/useSchema";
import { Ask, AskButton } from "../parts/Ask";
import { Loaded } from "../parts/layout";
import { type Definition, editorOf, type Kind } from "./kinds";
import { useMay } from "../parts/roles";

// The API names top-level keys in camelCase, and takes them back as the files spell them too.
const asInFiles = (fields: Fields) =>
  Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [
      key.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`),
      value,
    ]),
  );

export function DefinitionForm({
  kind,
  stored,
  changes,
  onClose,
}: {
  kind: Kind;
  stored?: Definition;
  /** Proposed, and not yet saved. */
  changes?: Fields;
  onClose: () => void;
}) {
  const [fields, setFields] = useState(() => asInFiles({ ...stored, ...changes }));
  const editor = editorOf(kind);
  const mayEdit = useMay(editor);
  const [apiKey, setApiKey] = useState<string | null>("");
  const [schema, references] = [useSchema(kind.schema), useReferences()];
  const onChange = (path: Path, value: unknown) =>
    setFields(withValue(fields, path, value) as Fields);
  // A server's own tools are known only once it runs.
  const optionsFor = (path: Path) =>
    ["mcp-servers", "connections"].includes(kind.route) ||
    (path.length > 1 && path.at(-1) === "tool")
      ? undefined
      : references(path);
  // Every kind has the same routes, and the server checks the body.
  const route = `/api/v1/${kind.route}` as "/api/v1/personas";

  async function save() {
    const body = { ...fields, ...(kind.keyed && { apiKey }) } as never;
    const saved = await unwrap(
      stored
        ? api.PUT(`${route}/{id}`, { ...unchanged(stored.id, stored.etag), body })
        : api.POST(route, { body }),
    );
    toast.success(`Version ${saved.version} of ${saved.id} is published.`);
    for (const { cause } of saved.warnings) toast.warning(cause);
  }

  async function remove({ id, etag }: Definition) {
    await unwrap(api.DELETE(`${route}/{id}`, unchanged(id, etag)));
    onClose();
  }

  return (
    <Ask
      title={stored ? (stored.name ?? stored.id) : `New ${kind.noun}`}
      verb="Save"
      readOnly={!mayEdit}
      className="broad"
      action={save}
      onClose={onClose}
    >
      <Loaded query={schema}>
        {(root) => (
          <FormContext value={{ root, onChange, optionsFor }}>
            {kind.asksId && !stored && (
              <Input
                label="Id"
                schema={{
                  description: "Letters, digits, dashes and underscores. It cannot be changed.",
                }}
                value={fields.id}
                path={["id"]}
              />
            )}
            <FieldSet schema={root} value={fields} path={[]} first={kind.first} />
          </FormContext>
        )}
      </Loaded>
      {kind.keyed && (
        <label className="labelled">
          API key
          <input
            className="field"
            type="password"
            autoComplete="new-password"
            placeholder={
              stored?.hasApiKey && apiKey !== null ? "Stored. Leave this blank to keep it." : ""
            }
            value={apiKey ?? ""}
            onChange={(event) => setApiKey(event.target.value)}
          />
        </label>
      )}
      {stored && (
        <div className="chips">
          {stored.hasApiKey && apiKey !== null && (
            <button type="button" className="button slight" onClick={() => setApiKey(null)}>
              Remove the stored key
            </button>
          )}
          <AskButton
            needs={editor}
            name={`Remove this ${kind.noun}`}
            look="slight"
            title={`Remove ${stored.id}?`}
            verb="Remove"
            action={() => remove(stored)}
          >
            {kind.route === "sites" && <p>Its documents are deleted with it.</p>}
          </AskButton>
        </div>
      )}
    </Ask>
  );
}
