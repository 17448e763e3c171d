import { useMutation } from "@tanstack/react-query";
import { useContext, useState } from "react";
import { Notice } from "../../../conversation/Notice";
import { about, api, messageOf, unwrap } from "../../api";
import type { Fields, Path } from "../../forms/schema";
import { AskButton } from "../../parts/Ask";
import { duration } from "../../parts/values";
import { type FlowData, setValue } from "../editing/document";
import { slotsMentionedIn } from "../editing/slotUses";
import { freeName, giveNewSlot, SLOT_NAME } from "../editing/steps";
import { useStepTypes } from "../editing/stepTypes";
import type { Draft } from "../editing/useDraft";
import { expressionFor, parseSample, SamplesContext, samplesIn } from "./samples";
import { ValueTree } from "./ValueTree";

const REQUEST_KEYS = ["method", "path", "query", "headers", "body", "body_format", "pick"];

export const methodOf = ({ method }: Fields) => (typeof method === "string" && method) || "GET";
export const onlyReads = (node: Fields) =>
  ["GET", "HEAD", "OPTIONS"].includes(methodOf(node).toUpperCase());

/** Sends an http step's request for real, and shows the reply to pick from. */
export function TryRequest({ draft, flow, id }: { draft: Draft; flow: FlowData; id: string }) {
  const types = useStepTypes();
  const [samples, keepSample] = useContext(SamplesContext);
  const [typed, setTyped] = useState(new Map<string, string>());
  const node = flow.nodes[id] ?? {};
  const connection = typeof node.connection === "string" ? node.connection : "";
  const into = typeof node.into === "string" ? node.into : "";
  const known = new Map(Object.entries(samplesIn(flow, samples)));
  const used = slotsMentionedIn(flow, [node.query, node.headers, node.body, node.pick], node.path);

  function sampleText(name: string): string {
    const value = known.get(name) ?? "";
    return typed.get(name) ?? (typeof value === "string" ? value : JSON.stringify(value));
  }

  const trial = useMutation({
    async mutationFn() {
      const sample = (name: string) =>
        typed.has(name)
          ? parseSample(name, flow.slots[name] ?? {}, sampleText(name))
          : (known.get(name) ?? null);
      const body = {
        request: Object.fromEntries(
          REQUEST_KEYS.filter((key) => node[key]).map((key) => [key, node[key]]),
        ),
        slots: Object.fromEntries(used.map((name) => [name, sample(name)])),
        timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      };
      const tried = await unwrap(
        api.POST("/api/v1/connections/{id}/try", { ...about(connection), body: body as never }),
      );
      if (into && !tried.problem) keepSample(into, node.pick ? tried.picked : tried.reply);
      return tried;
    },
  });

  function pick(at: Path, value: unknown) {
    const key = String(at.at(-1));
    const slot =
      into ||
      freeName(at.length > 1 && SLOT_NAME.test(key) ? key : "result", Object.keys(flow.slots));
    draft.edit((document) => {
      if (!into) giveNewSlot({ document, flow, types }, id, "into", slot);
      setValue(document, ["nodes", id, "pick"], at.length > 1 ? expressionFor(at) : undefined);
    });
    keepSample(slot, value);
  }

  const { data: tried, error, isPending } = trial;
  const name = isPending ? "Sending…" : "Try the request";
  const disabled = !connection || isPending;
  return (
    <fieldset className="trial">
      <legend>Trial</legend>
      {used.map((slot) => (
        <label key={slot} className="labelled">
          Sample for {slot}
          <input
            className="field mono"
            value={sampleText(slot)}
            onChange={({ target }) => setTyped(new Map(typed).set(slot, target.value))}
          />
        </label>
      ))}
      {onlyReads(node) ? (
        <button
          type="button"
          className="button add"
          disabled={disabled}
          onClick={() => trial.mutate()}
        >
          {name}
        </button>
      ) : (
        <AskButton
          needs="designer"
          name={name}
          look="add"
          disabled={disabled}
          title={`Send a real ${methodOf(node)}?`}
          verb="Send"
          action={() => trial.mutate()}
        >
          <p>It goes to {connection} and has its effect there. Nothing undoes it.</p>
        </AskButton>
      )}
      {!connection && <small>Choose a connection first. An admin adds them under Setup.</small>}
      {error && <Notice kind="problem">{messageOf(error)}</Notice>}
      {tried?.problem && <Notice kind="problem">{tried.problem}</Notice>}
      {tried?.status != null && (
        <>
          <small role="status">
            <span className={`badge ${tried.status < 300 ? "good" : "problem"}`}>
              {tried.status}
            </span>{" "}
            from <code>{tried.path || "/"}</code> in {duration(tried.milliseconds)}. Press the part
            that the slot should keep.
          </small>
          <ValueTree values={{ reply: tried.reply }} onPick={pick} />
        </>
      )}
    </fieldset>
  );
}
