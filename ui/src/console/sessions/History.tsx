import { Download, ExternalLink } from "lucide-react";
import { useState } from "react";
import type { Message, Schemas } from "../../sdk";
import { counted } from "../../shell/time";
import { about, useQuery } from "../api";
import { Body, Card, Empty, Loaded } from "../parts/layout";
import { duration, Label } from "../parts/values";
import { Only } from "../parts/roles";

type Step = Schemas["HistoryStep"];

interface Props {
  id: string;
  messages: Message[];
  /** The transition to point out. */
  revision?: number;
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "center" });

export function History({ id, messages, revision }: Props) {
  const [everything, setEverything] = useState(false);
  const history = useQuery("get", "/api/v1/conversations/{id}/history", about(id));
  return (
    <Body>
      <Loaded query={history}>
        {({ runs, steps }) => {
          if (!runs.length)
            return (
              <Empty>
                Temporal has no history of this conversation. It keeps closed ones for a limited
                time.
              </Empty>
            );
          const shown = steps.filter(
            ({ kind, failure }) => everything || failure || kind !== "task",
          );
          const traced = steps.findLast((step) => step.revision === revision);
          const runNumber = (step: Step) => runs.findIndex(({ runId }) => runId === step.runId) + 1;
          return (
            <>
              <div className="chips">
                <label className="tick spacer">
                  <input
                    type="checkbox"
                    checked={everything}
                    onChange={(event) => setEverything(event.target.checked)}
                  />{" "}
                  Show workflow tasks
                </label>
                {runs.map(({ runId, temporalUrl }, index) =>
                  temporalUrl ? (
                    <a
                      key={runId}
                      className="button"
                      href={temporalUrl}
                      target="_blank"
                      rel="noreferrer"
                    >
                      Run {index + 1} in Temporal <ExternalLink size={14} />
                    </a>
                  ) : null,
                )}
                <Only role="admin">
                  <a className="button" href={`api/v1/conversations/${id}/history.json`}>
                    <Download size={15} /> Download
                  </a>
                </Only>
              </div>
              {[...new Set(shown.map(({ turn }) => turn))]
                .sort((a, b) => a - b)
                .map((turn) => (
                  <Card key={turn} title={turn ? `Turn ${turn}` : "Opening"}>
                    {messages
                      .filter((message) => message.turn === turn)
                      .map(({ id, role, content }) => (
                        <p key={id} className={`quote ${role}`}>
                          {content}
                        </p>
                      ))}
                    <div>
                      {shown
                        .filter((step) => step.turn === turn)
                        .map((step) => (
                          <StepRow
                            key={`${step.runId} ${step.events[0]?.id}`}
                            step={step}
                            run={runNumber(step)}
                            traced={step === traced}
                          />
                        ))}
                    </div>
                  </Card>
                ))}
            </>
          );
        }}
      </Loaded>
    </Body>
  );
}

function StepRow({ step, run, traced }: { step: Step; run: number; traced: boolean }) {
  const { kind, name, summary, status, attempts, failure, queuedMs, ms, events } = step;
  return (
    <details
      className="history-step"
      aria-current={traced || undefined}
      open={traced || !!failure}
      ref={traced ? reveal : undefined}
    >
      <summary>
        <small>
          {run}:{events[0]?.id}
        </small>
        <span className="spacer">
          <code>{kind === "signal" || kind === "update" ? `${kind} ${name}` : name}</code>{" "}
          <small>{summary}</small>
        </span>
        {attempts > 1 && <span className="badge warning">{counted(attempts, "attempt")}</span>}
        {status !== "Completed" && <Label of={status} />}
        {ms !== null && kind !== "run" && <small>{duration(ms)}</small>}
      </summary>
      {failure && <p className="problem">{failure}</p>}
      <ul>
        {events.map((event) => (
          <li key={event.id}>
            Event {event.id}, {event.type}, {event.at.replace("T", " ").slice(0, 23)} UTC
          </li>
        ))}
        {queuedMs !== null && (
          <li>It waited {duration(queuedMs)} for its last attempt to begin.</li>
        )}
      </ul>
    </details>
  );
}
