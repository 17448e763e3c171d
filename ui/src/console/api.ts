import { keepPreviousData, QueryClient, useMutation } from "@tanstack/react-query";
import createQueries from "openapi-react-query";
import { toast } from "sonner";
import { remembered } from "../conversation/storage";
import { client } from "../shell/client";

export { unwrap } from "../sdk";

export const { api } = client;
export const { useQuery } = createQueries(api);
export const queries = new QueryClient({ defaultOptions: { queries: { retry: false } } });

export const LIVE = { refetchInterval: 2000 };
/** While a filter changes, the last result stays on screen. */
export const STEADY = { placeholderData: keepPreviousData };
/** For lists of what visitors wrote, from which an erasure has to disappear. */
export const FRESH = { ...STEADY, refetchInterval: 10_000 };

export const about = (id: string) => ({ params: { path: { id } } });
export const unchanged = (id: string, etag: string) => ({
  params: { path: { id }, header: { "if-match": etag } },
});

export const operator = () => remembered.get("operator")?.trim() || "admin";

export function messageOf(error: unknown): string {
  if (error instanceof TypeError) return "The server cannot be reached.";
  const { detail, message } = error as { detail?: string; message?: string };
  return detail ?? message ?? "The request failed.";
}

/** Runs a change, reports its failure, and has every page fetch its data again. */
export function useAction() {
  const { mutate, isPending } = useMutation({
    mutationFn: (action: () => Promise<unknown>) => action(),
    onError: (error) => toast.error(messageOf(error)),
    onSettled: () => void queries.invalidateQueries(),
  });
  return [(action: () => Promise<unknown>) => mutate(action), isPending] as const;
}
