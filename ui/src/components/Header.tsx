import { SquarePen } from "lucide-react";
import mark from "../mark.svg";
import type { Agent } from "../types";

interface Props {
  agents: Agent[];
  agent: Agent;
  title: string | null;
  onNewChat: (agent: string) => void;
}

export function Header({ agents, agent, title, onNewChat }: Props) {
  return (
    <header className="header">
      <title>{title ?? agent.name}</title>
      <img src={mark} alt="" width={26} height={26} />
      {agents.length > 1 ? (
        <select aria-label="Agent" value={agent.id} onChange={(e) => onNewChat(e.target.value)}>
          {agents.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      ) : (
        <h1>{agent.name}</h1>
      )}
      <span className="header-title">{title}</span>
      <button className="quiet" onClick={() => onNewChat(agent.id)}>
        <SquarePen size={16} aria-hidden /> New chat
      </button>
    </header>
  );
}
