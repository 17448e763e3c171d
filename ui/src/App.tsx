import { Chat } from "./components/Chat";
import { Splash } from "./components/Splash";
import { useAddress } from "./hooks/useAddress";
import { useCatalog } from "./hooks/useCatalog";

export function App() {
  const { catalog, unreachable } = useCatalog();
  const address = useAddress();

  if (!catalog) {
    return unreachable ? <Splash title="Cannot reach the server">Trying again…</Splash> : null;
  }
  const agent = catalog.agents.find(({ id }) => id === address.agent) ?? catalog.agents[0];
  if (!agent) {
    return (
      <Splash title="Nobody to chat with yet">
        Set <code>public: true</code> in one of the project’s agents, and it will appear here.
      </Splash>
    );
  }
  return (
    <Chat
      key={address.visit}
      catalog={catalog}
      agent={agent}
      resumedId={address.conversation}
      onCreated={(conversation) => address.remember({ agent: agent.id, conversation })}
      onNewChat={address.begin}
    />
  );
}
