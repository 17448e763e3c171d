import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import type { Party } from "../conversation/party";
import type { Catalog, Schemas } from "../sdk";
import { shortCount } from "./ContextBar";

interface Props {
  catalog: Catalog;
  party: Party;
  chosen?: Schemas["LlmEntry"];
  onChange: (id: string) => void;
}

export function ModelSelect({ catalog: { llmInstances }, party, chosen, onChange }: Props) {
  const current = chosen ?? llmInstances.find(({ name }) => name === party.model?.name);
  const name = current?.name ?? party.model?.name;
  if (llmInstances.every((llm) => llm === current))
    return name && <span className="control">{name}</span>;
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="control" aria-label={`Model: ${name ?? "Default model"}`}>
        <span>{name ?? "Default model"}</span> <ChevronDown size={14} />
      </Menu.Trigger>
      <Menu.Content className="menu" side="top" align="start" sideOffset={8} collisionPadding={8}>
        <Menu.RadioGroup value={current?.id} onValueChange={onChange}>
          {llmInstances.map(({ id, name, description, contextWindow }) => (
            <Menu.RadioItem key={id} value={id}>
              <span className="spacer">
                {name}
                <small>{description || `${shortCount(contextWindow)} tokens of context`}</small>
              </span>
              <Menu.ItemIndicator>
                <Check size={16} />
              </Menu.ItemIndicator>
            </Menu.RadioItem>
          ))}
        </Menu.RadioGroup>
      </Menu.Content>
    </Menu.Root>
  );
}
