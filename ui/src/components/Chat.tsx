import { useConversation } from "../hooks/useConversation";
import type { Agent, Catalog } from "../types";
import { Composer } from "./Composer";
import { Header } from "./Header";
import { Messages } from "./Messages";
import { Notice } from "./Notice";
import { Splash } from "./Splash";

interface Props {
  catalog: Catalog;
  agent: Agent;
  resumedId: string | null;
  onCreated: (conversation: string) => void;
  onNewChat: (agent: string) => void;
}

export function Chat({ catalog, agent, resumedId, onCreated, onNewChat }: Props) {
  const chat = useConversation(agent.id, resumedId, onCreated);
  const { transcript, link } = chat;
  const writing = transcript.messages.some(({ status }) => status === "streaming");
  const header = (
    <Header agents={catalog.agents} agent={agent} title={transcript.title} onNewChat={onNewChat} />
  );
  const flows = agent.flows.length > 0 && !transcript.flow && !chat.busy && (
    <div className="chips">
      {agent.flows.map(({ id, name }) => (
        <button key={id} className="chip" onClick={() => chat.startFlow(id)}>
          {name}
        </button>
      ))}
    </div>
  );

  if (link === "gone") {
    return (
      <main className="chat">
        {header}
        <Splash title="This conversation is not here">
          Check the address, or start a new chat.
        </Splash>
      </main>
    );
  }
  return (
    <main className="chat">
      {header}
      {chat.begun ? (
        <Messages
          transcript={transcript}
          unsent={chat.unsent}
          busy={chat.busy}
          onSend={chat.send}
        />
      ) : (
        <Splash title="How can we help?" actions={flows}>
          {agent.description}
        </Splash>
      )}
      <footer className="dock">
        {link === "reconnecting" && (
          <Notice kind="waiting">Reconnecting. The conversation will pick up where it was.</Notice>
        )}
        {link === "live" && agent.model.state !== "ready" && !transcript.flow && (
          <Notice kind={agent.model.state === "preparing" ? "waiting" : "problem"}>
            {agent.model.detail}
          </Notice>
        )}
        {chat.refusal && <Notice kind="problem">{chat.refusal}</Notice>}
        {chat.begun && flows}
        <Composer
          placeholder={
            transcript.flow && !transcript.waiting ? "Type your answer" : `Message ${agent.name}`
          }
          maxChars={catalog.maxMessageChars}
          canStop={chat.answering && (!transcript.flow || writing)}
          onSend={chat.send}
          onStop={chat.stop}
        />
      </footer>
    </main>
  );
}
