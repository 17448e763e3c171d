import { ChevronDown, MessageCircle, SquarePen, X } from "lucide-react";
import {
  type CSSProperties,
  useEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { Avatar } from "../conversation/Avatar";
import { IconButton } from "../conversation/IconButton";
import { Pane } from "../conversation/Pane";
import { agentsAndTeams, type Party } from "../conversation/party";
import { Splash } from "../conversation/Splash";
import { SurroundingsContext } from "../conversation/surroundings";
import { useCatalog } from "../conversation/useCatalog";
import { useIsDark } from "../conversation/useMedia";
import type { Catalog, Client } from "../sdk";
import { useChat } from "../sdk/react";
import type { Controls, Settings } from "./controls";

interface Props {
  client: Client;
  settings: Settings;
  controls: Controls;
}

export function Widget(props: Props) {
  const { client, settings, controls } = props;
  const { open, used, accent, mode, position, visit } = useSyncExternalStore(
    controls.watch,
    () => controls.state,
  );
  const dark = useIsDark(mode);
  const surroundings = useMemo(() => ({ client, dark }), [client, dark]);
  const launcher = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLElement>(null);
  const [unread, setUnread] = useState(0);
  const { catalog, unreachable } = useCatalog(client, open);
  const party = catalog && agentsAndTeams(catalog).find(({ id }) => id === (settings.agent ?? id));
  const title = settings.title ?? party?.name ?? "Chat";
  const conversationId = used && !open ? controls.conversationId : null;

  useEffect(() => {
    if (open) panel.current?.querySelector("textarea")?.focus({ preventScroll: true });
  }, [open]);
  useEffect(() => {
    if (!conversationId) return;
    const leave = client.subscribe(conversationId, ({ type, payload }) => {
      if (type === "message" && payload.role === "assistant") setUnread((count) => count + 1);
    });
    return () => {
      leave();
      setUnread(0);
    };
  }, [client, conversationId]);

  function close() {
    controls.set({ open: false });
    requestAnimationFrame(() => launcher.current?.focus());
  }

  return (
    <div
      className="widget"
      data-theme={dark ? "dark" : "light"}
      data-position={position}
      style={accent ? ({ "--accent": accent } as CSSProperties) : undefined}
      // Or the host page's keyboard shortcuts would fire while the visitor types.
      onKeyDown={(event) => {
        event.stopPropagation();
        if (event.key === "Escape" && open && !event.nativeEvent.isComposing) close();
      }}
    >
      <section className="panel" ref={panel} role="dialog" aria-label={title} hidden={!open}>
        <div className="panel-bar">
          {party && <Avatar {...party} />}
          <b className="spacer">{title}</b>
          <IconButton icon={SquarePen} label="New chat" onClick={() => controls.newChat()} />
          <IconButton icon={X} label="Close" onClick={close} />
        </div>
        <SurroundingsContext.Provider value={surroundings}>
          {party ? (
            <Visit key={visit} {...props} catalog={catalog} party={party} />
          ) : (
            (catalog || unreachable) && (
              <Splash title="The chat is not available">
                Check your connection. If this is your site, make the agent public and add{" "}
                <code>{location.origin}</code> to its <code>origins</code>.
              </Splash>
            )
          )}
        </SurroundingsContext.Provider>
      </section>
      <button
        ref={launcher}
        className="launcher"
        aria-label={open ? "Hide chat" : `Open chat${unread ? `, ${unread} unread` : ""}`}
        aria-expanded={open}
        onClick={() => controls.set({ open: !open })}
      >
        {open ? <ChevronDown size={26} /> : <MessageCircle size={26} />}
        {unread > 0 && <b>{unread}</b>}
      </button>
    </div>
  );
}

function Visit({
  client,
  settings,
  controls,
  catalog,
  party,
}: Props & { catalog: Catalog; party: Party }) {
  const start = {
    ...party.start,
    metadata: { page: (location.origin + location.pathname).slice(0, 500) },
  };
  const chat = useChat(client, { conversationId: controls.conversationId, start });

  useEffect(() => {
    if (chat.link === "gone") controls.newChat();
    else if (chat.id) controls.remember(chat.id);
  }, [controls, chat.id, chat.link]);
  useEffect(() => {
    // Until the stored conversation is known to exist, a request could be lost with it.
    if (chat.link !== "live") return;
    for (const request of controls.takeRequests()) {
      void ("flow" in request ? chat.startFlow(request.flow) : chat.send(request.text));
    }
  });

  return <Pane chat={chat} party={party} catalog={catalog} greeting={settings.greeting} />;
}
