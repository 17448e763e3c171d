import { Compass, MessageCircle, Users } from "lucide-react";
import { useState } from "react";
import type { Party } from "./party";

const ICONS = { chat: MessageCircle, semantic: Compass, team: Users, agent: null };

export function Avatar({ kind, name, avatar }: Pick<Party, "kind" | "name" | "avatar">) {
  const [broken, setBroken] = useState(false);
  const Icon = ICONS[kind];
  const isImage = /^(https?:|data:|\/)/.test(avatar ?? "");
  if (avatar && isImage && !broken) {
    return <img className="avatar" src={avatar} alt="" onError={() => setBroken(true)} />;
  }
  const mark = avatar && !isImage ? avatar : [...name][0]?.toUpperCase();
  // In an attribute, so that it is no part of the text beside it.
  return (
    <span className="avatar" aria-hidden data-mark={Icon ? undefined : mark}>
      {Icon && <Icon size="60%" />}
    </span>
  );
}
