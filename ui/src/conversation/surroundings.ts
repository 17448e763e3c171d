import { createContext, useContext } from "react";
import type { Client } from "../sdk";

export interface Surroundings {
  client: Client;
  dark: boolean;
}

export const SurroundingsContext = createContext<Surroundings | null>(null);

export const useSurroundings = () => useContext(SurroundingsContext) as Surroundings;
