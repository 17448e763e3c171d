import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "../../sdk";
import { api, unwrap, useQuery } from "../api";
import { Ask } from "../parts/Ask";
import { Loaded } from "../parts/layout";
import { useMay } from "../parts/roles";
import { inWords } from "../parts/values";
import { edited } from "./editing/document";
import { keepUnsaved } from "./editing/useDraft";

type Example = Schemas["ExampleFlow"];

const NEEDS: Record<Example["needs"][number]["state"], string> = {
  brought: "Also publishes",
  present: "Uses this project’s",
  missing: "Does not work until someone adds",
  unknown: "The workers need",
};

const idFrom = (name: string) =>
  name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 50) ?? "flow";

export function NewFlow({ taken }: { taken: string[] }) {
  const [open, setOpen] = useState(false);
  if (!useMay("designer")) return null;
  return (
    <>
      <button className="button primary" onClick={() => setOpen(true)}>
        <Plus size={16} /> New flow
      </button>
      {open && <Gallery taken={taken} onClose={() => setOpen(false)} />}
    </>
  );
}

function Gallery({ taken, onClose }: { taken: string[]; onClose: () => void }) {
  const navigate = useNavigate();
  const examples = useQuery("get", "/api/v1/examples");
  const [chosen, setChosen] = useState<Example>();
  const [typed, setTyped] = useState<string>();
  const name = typed ?? chosen?.name ?? "";

  async function create() {
    const id = idFrom(name);
    if (taken.includes(id)) throw new Error(`There is a flow ${id} already. Choose another name.`);
    const isNeeded = chosen?.needs.some((need) => need.kind === "flows" && need.id === id);
    if (isNeeded && id !== chosen?.id)
      throw new Error(`It needs a flow ${id} of its own. Choose another name.`);
    if (chosen) {
      const params = { path: { example: chosen.example, id: chosen.id } };
      const { source, needs } = await unwrap(
        api.POST("/api/v1/examples/{example}/flows/{id}/needs", { params }),
      );
      // One that its own sub-flows need has just been published with them.
      if (
        !needs.some((need) => need.kind === "flows" && need.id === id && need.state === "present")
      )
        keepUnsaved(
          id,
          edited(source, (document) => document.set("name", name.trim())),
        );
    }
    void navigate(`/flows/${id}?name=${encodeURIComponent(name.trim())}`);
  }

  const tile = (example: Example | undefined, title: string, children: ReactNode) => (
    <label key={`${example?.example} ${example?.id}`}>
      <b className="tick">
        <input
          type="radio"
          name="beginning"
          aria-label={example ? `${title} (${example.example})` : title}
          checked={chosen?.example === example?.example && chosen?.id === example?.id}
          onChange={() => setChosen(example)}
        />
        {title}
      </b>
      {children}
    </label>
  );
  return (
    <Ask title="New flow" verb="Create" className="broad" action={create} onClose={onClose}>
      <label className="labelled">
        Name
        <input
          className="field"
          required
          value={name}
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      <div className="gallery" role="radiogroup" aria-label="Begin with">
        {tile(undefined, "An empty flow", <small>Draw it step by step, or describe it.</small>)}
        <Loaded query={examples}>
          {({ flows }) =>
            flows.map((example) => tile(example, example.name, <About {...example} />))
          }
        </Loaded>
      </div>
    </Ask>
  );
}

function About({ example, about, stepTypes, needs }: Example) {
  const named = (state: string) =>
    needs
      .filter((need) => need.state === state)
      .map(({ kind, id }) => `${inWords(kind).toLowerCase().slice(0, -1)} ${id}`);
  return (
    <>
      <small>
        <b>{inWords(example)}.</b> {about}
      </small>
      <span className="badges">
        {stepTypes.map((type) => (
          <span key={type} className="badge">
            {inWords(type)}
          </span>
        ))}
      </span>
      {Object.entries(NEEDS).map(
        ([state, opening]) =>
          named(state).length > 0 && (
            <small key={state} className={state === "missing" ? "lacking" : undefined}>
              {opening}: {named(state).join(", ")}.
            </small>
          ),
      )}
    </>
  );
}
