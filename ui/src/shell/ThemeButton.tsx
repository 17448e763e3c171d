import { Moon, Sun } from "lucide-react";
import { IconButton } from "../conversation/IconButton";
import { useSurroundings } from "../conversation/surroundings";
import { useShell } from "./Shell";

export function ThemeButton() {
  const { dark } = useSurroundings();
  const { toggleTheme } = useShell();
  return (
    <IconButton
      icon={dark ? Sun : Moon}
      label={dark ? "Light mode" : "Dark mode"}
      onClick={toggleTheme}
    />
  );
}
