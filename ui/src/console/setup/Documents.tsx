import { Trash2 } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../../conversation/IconButton";
import { Notice } from "../../conversation/Notice";
import { Modal } from "../../shell/Modal";
import { counted } from "../../shell/time";
import { about, api, LIVE, STEADY, unwrap, useAction, useQuery } from "../api";
import { AskButton } from "../parts/Ask";
import { Loaded } from "../parts/layout";
import { Table } from "../parts/Table";
import { Only } from "../parts/roles";

export function Documents({ site }: { site: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="button" onClick={() => setOpen(true)}>
        Documents
      </button>
      {open && (
        <Modal title={`Documents of ${site}`} className="broad" onClose={() => setOpen(false)}>
          <Shelf site={site} />
        </Modal>
      )}
    </>
  );
}

function Shelf({ site }: { site: string }) {
  const [act] = useAction();
  const [containing, setContaining] = useState("");
  const [jobId, setJobId] = useState("");
  const listed = useQuery(
    "get",
    "/api/v1/sites/{id}/documents",
    { params: { path: { id: site }, query: { containing } } },
    { ...STEADY, ...LIVE },
  );
  const job = useQuery("get", "/api/v1/index-jobs/{id}", about(jobId), {
    enabled: !!jobId,
    refetchInterval: 1000,
  }).data;
  const index = async (options: object) =>
    setJobId(
      (
        await unwrap(
          api.POST("/api/v1/sites/{id}/documents", { ...about(site), body: {}, ...options }),
        )
      ).id,
    );

  function upload(input: HTMLInputElement) {
    const form = new FormData();
    for (const file of input.files ?? []) form.append("files", file);
    input.value = "";
    act(() => index({ bodySerializer: () => form }));
  }

  const remove = (document: string) =>
    act(() =>
      unwrap(
        api.DELETE("/api/v1/sites/{id}/documents/{document}", {
          params: { path: { id: site, document } },
        }),
      ),
    );
  return (
    <>
      <div className="chips">
        <input
          className="field spacer"
          type="search"
          aria-label="Filter"
          placeholder="Filter"
          value={containing}
          onChange={(event) => setContaining(event.target.value)}
        />
        <AskButton
          needs="designer"
          name="Add a sitemap"
          title="Index a sitemap"
          label="Its address"
          verb="Index"
          action={(sitemap) => index({ body: { sitemap } })}
        />
        <Only role="designer">
          <label className="button primary">
            Add files{" "}
            <input
              className="unseen"
              type="file"
              multiple
              onChange={({ target }) => upload(target)}
            />
          </label>
        </Only>
      </div>
      {job && job.state !== "done" && (
        <Notice kind="waiting">
          {job.obstacle ?? `Indexing: ${job.inputsRead} of ${job.inputs} read.`}
        </Notice>
      )}
      {job?.problems.map(({ input, cause, fatal }) => (
        <Notice key={input + cause} kind={fatal ? "problem" : "note"}>
          {input}: {cause}
        </Notice>
      ))}
      <Loaded query={listed}>
        {({ documents, total }) => (
          <>
            <Table
              rows={documents}
              empty="There are no documents."
              columns={{
                Title: [
                  ({ title }) => title,
                  ({ title }) => <span className="clipped">{title}</span>,
                ],
                Id: [({ id }) => id, ({ id }) => <code className="clipped">{id}</code>],
                Actions: [
                  null,
                  ({ id }) => (
                    <Only role="designer">
                      <IconButton
                        icon={Trash2}
                        size={15}
                        label={`Delete ${id}`}
                        onClick={() => remove(id)}
                      />
                    </Only>
                  ),
                ],
              }}
            />
            <small>{counted(total, "document")} in all</small>
          </>
        )}
      </Loaded>
    </>
  );
}
