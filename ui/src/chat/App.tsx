import { PanelLeft, SquarePen } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, useState } from "react";
import { Avatar } from "../conversation/Avatar";
import { IconButton } from "../conversation/IconButton";
import { Splash } from "../conversation/Splash";
import { remembered } from "../conversation/storage";
import { useCatalog } from "../conversation/useCatalog";
import { useMedia } from "../conversation/useMedia";
import mark from "../mark.svg";
import { client } from "../shell/client";
import { Modal } from "../shell/Modal";
import { useShell } from "../shell/Shell";
import { SignIn } from "../shell/SignIn";
import { ThemeButton } from "../shell/ThemeButton";
import { onHistoryChange } from "./history";
import { Sidebar } from "./Sidebar";
import { partiesOf, tabOf } from "./tabs";
import { useAddress } from "./useAddress";
import { Visit } from "./Visit";

export function App() {
  const { session } = useShell();
  // Signing in or out changes what the catalogue lists and what a stream shows.
  return <Page key={String(session.admin)} />;
}

function Page() {
  const { session } = useShell();
  const { catalog, unreachable } = useCatalog(client);
  const address = useAddress();
  const narrow = useMedia("(max-width: 820px)");
  const [toggled, setToggled] = useState(false);
  const [signingIn, setSigningIn] = useState(false);

  const parties = catalog ? partiesOf(catalog) : [];
  const named = (tab: string | null) => parties.find((party) => tabOf(party) === tab);
  const usual =
    named(remembered.get("tab")) ?? parties.find(({ kind }) => kind === "agent") ?? parties[0];
  const party = address.tab ? named(address.tab) : usual;
  const tab = party ? tabOf(party) : address.tab;
  const sidebarShown = narrow === toggled;

  function go(to: string | null, conversation: string | null = null) {
    remembered.set("tab", to);
    address.go({ tab: to, conversation });
    if (narrow) setToggled(false);
  }

  useEffect(() =>
    onHistoryChange(({ forgotten }) => forgotten === address.conversation && go(tab)),
  );

  const sidebar = (
    <Sidebar
      current={address.conversation}
      onOpen={(saved) => go(saved.tab, saved.id)}
      onSignIn={() => setSigningIn(true)}
    />
  );
  const signIn = !session.admin && (
    <button className="button" onClick={() => setSigningIn(true)}>
      Sign in as an admin
    </button>
  );
  const logo = <img src={mark} alt="" width={44} />;

  return (
    <div className="app">
      {sidebarShown && !narrow && sidebar}
      {sidebarShown && narrow && (
        <Modal title="Chats" className="drawer" onClose={() => setToggled(false)}>
          {sidebar}
        </Modal>
      )}
      <Tabs.Root className="stage" value={tab ?? ""} onValueChange={go} activationMode="manual">
        <header className="topbar">
          <h1 className="unseen">Turnkeeper</h1>
          <IconButton
            icon={PanelLeft}
            label="Session history"
            aria-expanded={sidebarShown}
            onClick={() => setToggled(!toggled)}
          />
          <Tabs.List
            key={String(narrow)}
            className="tabs"
            aria-label="Who to talk to"
            hidden={!parties.length}
          >
            {parties.map((one) => (
              <Tabs.Trigger
                key={tabOf(one)}
                value={tabOf(one)}
                ref={one === party ? reveal : undefined}
              >
                <Avatar {...one} /> {one.name}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <span className="spacer" />
          <button
            className="button new-chat"
            aria-label="New chat"
            onClick={() => go(party ? tab : null)}
          >
            <SquarePen size={16} /> <span>New chat</span>
          </button>
          <ThemeButton />
        </header>
        <main>
          {!catalog ? (
            unreachable && (
              <Splash icon={logo} title="Cannot reach the server">
                Trying again…
              </Splash>
            )
          ) : party || address.conversation ? (
            <Tabs.Content value={tab ?? ""} tabIndex={-1}>
              <Visit
                key={address.visit}
                catalog={catalog}
                parties={parties}
                party={party}
                conversationId={address.conversation}
                onKnown={address.settle}
              />
            </Tabs.Content>
          ) : parties.length ? (
            <Splash icon={logo} title="That agent is not available" actions={signIn}>
              It may be private or switched off. Choose another above.
            </Splash>
          ) : (
            <Splash icon={logo} title="Nobody to chat with yet" actions={signIn}>
              Set <code>public: true</code> in one of the project’s agents, and it will appear here.
            </Splash>
          )}
        </main>
      </Tabs.Root>
      {!session.admin && (signingIn || session.problem) && (
        <Modal
          title="Sign in"
          onClose={() => {
            setSigningIn(false);
            session.forgetProblem();
          }}
        >
          <SignIn />
        </Modal>
      )}
    </div>
  );
}

function reveal(tab: HTMLElement | null) {
  const list = tab?.parentElement;
  if (list) list.scrollLeft = tab.offsetLeft - (list.clientWidth - tab.clientWidth) / 2;
}
