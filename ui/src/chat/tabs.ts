import { agentsAndTeams, type Party } from "../conversation/party";
import type { Catalog, Conversation } from "../sdk";

/** As in the address: `agent=sales`, `team=desk`, `mode=chat` or `mode=semantic`. */
export const tabOf = ({ kind, id }: Pick<Party, "kind" | "id">) =>
  kind === "agent" || kind === "team" ? `${kind}=${encodeURIComponent(id)}` : `mode=${kind}`;

export function tabOfConversation({ agentId, teamId, mode }: Conversation): string {
  return tabOf({ kind: agentId ? "agent" : teamId ? "team" : mode, id: agentId ?? teamId ?? "" });
}

export function partiesOf(catalog: Catalog): Party[] {
  const { defaultModel: model, llmInstances, sites } = catalog;
  const llmInstanceId = model ? undefined : llmInstances[0]?.id;
  const direct = (kind: "chat" | "semantic", name: string, description: string): Party[] =>
    model || llmInstanceId
      ? [
          {
            kind,
            id: kind,
            name,
            description,
            model,
            flows: [],
            start: { mode: kind, llmInstanceId },
          },
        ]
      : [];
  const searched = new Intl.ListFormat("en").format(sites.map(({ name }) => name));
  return [
    ...direct("chat", "Chat", "Talk to the model itself. Attach files, or switch on tools."),
    ...(sites.length
      ? direct(
          "semantic",
          "Semantic Navigation",
          `Answers come from ${searched}, with their sources.`,
        )
      : []),
    ...agentsAndTeams(catalog),
  ];
}
