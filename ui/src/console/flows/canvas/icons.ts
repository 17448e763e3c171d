// A module of its own, so that the whole set is one download, which only the editor makes.

import { icons, type LucideIcon } from "lucide-react";

const BY_EXPORT_NAME: Record<string, LucideIcon | undefined> = icons;

/** By its name on lucide.dev, such as `git-branch`. */
export const iconNamed = (name: string) =>
  BY_EXPORT_NAME[name.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase())];
