import {
  BookOpen,
  ChartLine,
  Clock,
  CloudSun,
  Globe,
  Images,
  type LucideIcon,
  Search,
  Terminal,
  Wrench,
} from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import type { Schemas } from "../sdk";

const KNOWN: Record<string, [LucideIcon, string, string]> = {
  code_interpreter: [Terminal, "Code Interpreter", "Runs Python, and makes charts and files"],
  web_crawler: [Globe, "Web Crawler", "Reads a public web page"],
  image_search: [Images, "Image Search", "Finds pictures on the web"],
  weather: [CloudSun, "Weather", "Forecasts up to a week ahead"],
  finance: [ChartLine, "Finance", "Looks up share prices"],
  datetime: [Clock, "Date / Time", "Tells the time anywhere"],
  knowledge_base: [BookOpen, "RAG Search", "Searches the knowledge base"],
  site_search: [Search, "Site Search", "Searches the indexed sites"],
};

interface Props {
  offered: Schemas["ToolEntry"][];
  chosen: string[];
  onChange: (tools: string[]) => void;
}

export function ToolMenu({ offered, chosen, onChange }: Props) {
  if (!offered.length) return null;
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="control" data-active={chosen.length > 0}>
        <Wrench size={15} /> Tools {chosen.length > 0 && <b>{chosen.length}</b>}
      </Menu.Trigger>
      <Menu.Content className="menu" side="top" align="start" sideOffset={8} collisionPadding={8}>
        {offered.map(({ id, obstacle }) => {
          const [Icon, name, description] = KNOWN[id] ?? [Wrench, id, ""];
          return (
            <Menu.CheckboxItem
              key={id}
              disabled={!!obstacle}
              checked={chosen.includes(id)}
              onSelect={(event) => event.preventDefault()}
              onCheckedChange={(on) =>
                onChange(on ? [...chosen, id] : chosen.filter((other) => other !== id))
              }
            >
              <Icon size={17} />
              <span className="spacer">
                {name}
                <small>{obstacle ?? description}</small>
              </span>
              <span className="switch" />
            </Menu.CheckboxItem>
          );
        })}
      </Menu.Content>
    </Menu.Root>
  );
}
