import { LayoutDashboard, LogIn, LogOut, Trash2 } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../conversation/IconButton";
import mark from "../mark.svg";
import { TurnkeeperError } from "../sdk";
import { client } from "../shell/client";
import { Confirm } from "../shell/Confirm";
import { useShell } from "../shell/Shell";
import { counted, moment } from "../shell/time";
import { forget, type Saved, useHistory } from "./history";

interface Props {
  current: string | null;
  onOpen: (session: Saved) => void;
  onSignIn: () => void;
}

async function erase(id: string) {
  // The entry holds the only key to the conversation, so it stays until the server has it no more.
  await client.delete(id).catch((error: unknown) => {
    if (!(error instanceof TurnkeeperError))
      throw new Error("The server cannot be reached. Try again.");
    if (![404, 410].includes(error.status)) throw error;
  });
  await forget(id);
}

export function Sidebar({ current, onOpen, onSignIn }: Props) {
  const { session } = useShell();
  const sessions = useHistory();
  const [doomed, setDoomed] = useState<Saved>();
  const [query, setQuery] = useState("");
  const found = sessions?.filter(({ title, party }) =>
    `${title} ${party}`.toLowerCase().includes(query.toLowerCase()),
  );

  return (
    <nav className="sidebar" aria-label="Session history">
      <div className="brand">
        <img src={mark} alt="" width={24} /> Turnkeeper
      </div>
      {sessions && (sessions.length > 5 || query) && (
        <input
          className="field"
          type="search"
          aria-label="Search chats"
          placeholder="Search chats"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      {found?.length === 0 && (
        <p className="hint">
          {query ? "No chat matches." : "Chats that you have in this browser will be listed here."}
        </p>
      )}
      <ul className="sessions">
        {found?.map((saved) => (
          <li key={saved.id}>
            <button aria-current={saved.id === current} onClick={() => onOpen(saved)}>
              <bdi>{saved.title}</bdi>
              <small>
                {counted(saved.messageCount, "message")} ·{" "}
                <time dateTime={new Date(saved.at).toISOString()}>{moment(saved.at)}</time>
              </small>
              <small>
                <span className="badge">{saved.party}</span>
                {saved.model && <span className="badge">{saved.model}</span>}
              </small>
            </button>
            <IconButton
              icon={Trash2}
              size={15}
              label={`Delete ${saved.title}`}
              onClick={() => setDoomed(saved)}
            />
          </li>
        ))}
      </ul>
      <div className="account">
        {session.admin && (
          <a className="row" href="console">
            <LayoutDashboard size={16} /> Console
          </a>
        )}
        {session.admin ? (
          <button className="row" onClick={() => void session.signOut()}>
            <LogOut size={16} /> Sign out
          </button>
        ) : (
          <button className="row" onClick={onSignIn}>
            <LogIn size={16} /> Admin sign-in
          </button>
        )}
      </div>
      {doomed && (
        <Confirm
          title="Delete this chat?"
          verb="Delete"
          action={() => erase(doomed.id)}
          onClose={() => setDoomed(undefined)}
        >
          “{doomed.title}” and its files will be erased here and on the server. Forms that you
          completed in it are kept.
        </Confirm>
      )}
    </nav>
  );
}
