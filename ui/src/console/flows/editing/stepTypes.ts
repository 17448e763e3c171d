import {
  BadgeCheck,
  CircleHelp,
  Clock,
  FileSearch,
  Flag,
  GitBranch,
  Headset,
  type LucideIcon,
  MessageSquare,
  Pause,
  Sparkles,
  Split,
  Variable,
  Webhook,
  Workflow,
  Wrench,
} from "lucide-react";
import { type Fields, isFields } from "../../forms/schema";

/** Each has an icon, what it is for, and the keys that say most about it. */
export const STEP_TYPES: Record<string, [LucideIcon, string, string[]]> = {
  question: [CircleHelp, "Ask, and keep the answer", ["ask"]],
  say: [MessageSquare, "Send a message", ["say"]],
  condition: [GitBranch, "Go one of two ways", ["when"]],
  switch: [Split, "Go one of many ways", ["on"]],
  set: [Variable, "Work out a slot", ["slot", "value"]],
  tool: [Wrench, "Run a tool", ["tool", "args", "into"]],
  webhook: [Webhook, "Tell another system", ["url"]],
  model: [Sparkles, "Have the model write or decide", ["instruction", "into"]],
  extract: [FileSearch, "Fill slots from a file", ["from"]],
  flow: [Workflow, "Run another flow", ["flow"]],
  approval: [BadgeCheck, "Wait for a yes or a no", ["request", "say"]],
  handoff: [Headset, "Ask for a person", ["say", "request"]],
  wait: [Clock, "Wait for a time", ["for", "until"]],
  suspend: [Pause, "Wait for another system", ["say", "expects"]],
  end: [Flag, "Finish", ["say", "outcome"]],
};

export const describeType = (type: unknown) => STEP_TYPES[String(type)] ?? [CircleHelp, "", []];

export function gistOf(node: Fields): string {
  const given = [...describeType(node.type)[2], "instruction", "url_env"]
    .map((key) => node[key])
    .find(Boolean);
  const text = isFields(given) ? Object.values(given)[0] : given;
  return typeof text === "string" ? text : "";
}
