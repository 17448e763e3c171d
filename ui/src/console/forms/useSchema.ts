import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../api";
import type { Schema } from "./schema";

export function useSchema(kind: string) {
  const queryFn = async () =>
    (await unwrap(
      api.GET("/api/v1/schemas/{kind}.json", { params: { path: { kind } } }),
    )) as unknown as Schema;
  return useQuery({ queryKey: ["schema", kind], queryFn, staleTime: "static" });
}
