import { MessageCircleOff } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Pane } from "../conversation/Pane";
import type { Party } from "../conversation/party";
import { Splash } from "../conversation/Splash";
import { remembered } from "../conversation/storage";
import { type Catalog, type Choices, type Conversation, TurnkeeperError } from "../sdk";
import { useChat } from "../sdk/react";
import { client } from "../shell/client";
import { ContextBar } from "./ContextBar";
import { forget, save, savedTranscript } from "./history";
import { ModelSelect } from "./ModelSelect";
import { tabOf, tabOfConversation } from "./tabs";
import { ToolMenu } from "./ToolMenu";
import type { Address } from "./useAddress";

interface Props {
  catalog: Catalog;
  parties: Party[];
  party?: Party;
  conversationId: string | null;
  onKnown: (address: Address) => void;
}

/** Stands in for one that is no longer offered, whose conversations can still be read. */
const RETIRED: Party = {
  kind: "agent",
  id: "",
  name: "Assistant",
  description: "",
  flows: [],
  model: null,
  start: {},
};

export function Visit({
  catalog,
  parties,
  party: asked = RETIRED,
  conversationId,
  onKnown,
}: Props) {
  const [choices, setChoices] = useState<Choices>(() => {
    const last = catalog.llmInstances.find(({ id }) => id === remembered.get("model"));
    return { llmInstanceId: (asked.start.mode && last?.id) ?? asked.start.llmInstanceId };
  });
  const live = useChat(client, {
    conversationId,
    start: { ...asked.start, llmInstanceId: choices.llmInstanceId },
  });
  const [copy, setCopy] = useState<Conversation>();
  const conversation = live.conversation ?? copy ?? null;
  const chat = { ...live, conversation };

  const party = conversation
    ? (parties.find((one) => tabOf(one) === tabOfConversation(conversation)) ?? RETIRED)
    : asked;
  const { llmInstanceId, tools } = conversation ?? choices;
  const llm = catalog.llmInstances.find(({ id }) => id === llmInstanceId);
  const erased = chat.error instanceof TurnkeeperError && chat.error.code === "erased";

  function choose(changes: Choices) {
    setChoices({ ...choices, ...changes });
    void chat.choose(changes);
  }

  useEffect(() => {
    if (conversationId) void savedTranscript(conversationId).then(setCopy);
  }, [conversationId]);
  useEffect(() => void (erased && chat.id && forget(chat.id)), [erased, chat.id]);

  const finished = live.conversation?.messages.filter(
    ({ role, status }) => role !== "system" && status !== "streaming",
  );
  const record = useEffectEvent(() => {
    if (!live.conversation) return;
    const { id, title, createdAt } = live.conversation;
    const tab = tabOfConversation(live.conversation);
    onKnown({ tab, conversation: id });
    if (!finished?.length) return;
    const at = Date.parse(finished.at(-1)?.createdAt ?? createdAt);
    const flow = party.flows.find((one) => one.id === finished[0]?.flow?.id);
    const named = {
      party: party.name,
      title: title ?? flow?.name ?? party.name,
      model: llm?.name ?? party.model?.name ?? null,
    };
    void save({ id, tab, at, messageCount: finished.length, ...named }, live.conversation);
  });
  const { title, summary } = live.conversation ?? {};
  useEffect(() => record(), [chat.id, finished?.length, title, summary, llmInstanceId]);
  useEffect(() => void (document.title = title ?? "Turnkeeper"), [title]);

  if (chat.link === "gone") {
    return (
      <Splash icon={<MessageCircleOff size={36} />} title="This conversation is not here">
        {erased ? "It was deleted." : "Check the address, or sign in if it is private."} You can
        start a new chat.
      </Splash>
    );
  }
  return (
    <Pane
      chat={chat}
      party={llm ? { ...party, model: null } : party}
      catalog={catalog}
      controls={
        <>
          {party.kind === "chat" && (
            <ToolMenu
              offered={catalog.tools}
              chosen={tools ?? []}
              onChange={(tools) => choose({ tools })}
            />
          )}
          <ModelSelect
            catalog={catalog}
            party={party}
            chosen={llm}
            onChange={(id) => {
              if (party.start.mode) remembered.set("model", id);
              choose({ llmInstanceId: id });
            }}
          />
        </>
      }
      footer={<ContextBar chat={chat} party={party} llm={llm} />}
    />
  );
}
