import { toast } from "sonner";
import { about, api, unwrap, useAction } from "../api";

export function TryModel({ id }: { id: string }) {
  const [act, working] = useAction();
  async function tryIt() {
    const { ok, detail } = await unwrap(api.POST("/api/v1/llm-instances/{id}/test", about(id)));
    (ok ? toast.success : toast.error)(detail, { duration: 10_000 });
  }
  return (
    <button className="button" disabled={working} onClick={() => act(tryIt)}>
      {working ? "Testing…" : "Test connection"}
    </button>
  );
}
