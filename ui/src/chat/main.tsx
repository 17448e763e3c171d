import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { loadMarkdown } from "../conversation/messages/RichText";
import { Shell } from "../shell/Shell";
import "../styles/shell.css";
import "../styles/chat.css";
import { App } from "./App";

void loadMarkdown();

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <Shell>
      <App />
    </Shell>
  </StrictMode>,
);
