import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import { Shell } from "../shell/Shell";
import "../styles/shell.css";
import "../styles/console.css";
import { queries } from "./api";
import { Console } from "./Console";

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <Shell>
      <QueryClientProvider client={queries}>
        <HashRouter>
          <Console />
        </HashRouter>
      </QueryClientProvider>
    </Shell>
  </StrictMode>,
);
