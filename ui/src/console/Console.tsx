import {
  Bot,
  CalendarClock,
  ChartColumn,
  FlaskConical,
  History,
  Inbox,
  List,
  LogOut,
  Menu,
  MessageCircle,
  Workflow,
  Wrench,
} from "lucide-react";
import { type ComponentType, lazy, Suspense, useState } from "react";
import { Navigate, NavLink, Route, Routes } from "react-router";
import { Toaster } from "sonner";
import { IconButton } from "../conversation/IconButton";
import { remembered } from "../conversation/storage";
import { useSurroundings } from "../conversation/surroundings";
import mark from "../mark.svg";
import { useShell } from "../shell/Shell";
import { SignIn } from "../shell/SignIn";
import { ThemeButton } from "../shell/ThemeButton";
import { useQuery } from "./api";
import { useOpenConversation } from "./parts/ConversationLink";

const page = <Name extends string>(load: () => Promise<Record<Name, ComponentType>>, name: Name) =>
  lazy(async () => ({ default: (await load())[name] }));

const PAGES = [
  ["flows", "Flows", Workflow, page(() => import("./flows/FlowList"), "FlowList")],
  ["analytics", "Analytics", ChartColumn, page(() => import("./analytics/Analytics"), "Analytics")],
  [
    "experiments",
    "Experiments",
    FlaskConical,
    page(() => import("./analytics/Experiments"), "Experiments"),
  ],
  ["sessions", "Sessions", List, page(() => import("./sessions/Sessions"), "Sessions")],
  ["inbox", "Inbox", Inbox, page(() => import("./operations/Inbox"), "Inbox")],
  ["repair", "Repair", Wrench, page(() => import("./operations/Repair"), "Repair")],
  ["workflows", "Workflows", History, page(() => import("./operations/Workflows"), "Workflows")],
  ["upkeep", "Upkeep", CalendarClock, page(() => import("./operations/Upkeep"), "Upkeep")],
  ["setup", "Setup", Bot, page(() => import("./setup/Setup"), "Setup")],
] as const;
const Editor = page(() => import("./flows/Editor"), "Editor");
const Sheet = page(() => import("./sessions/Sheet"), "Sheet");

export function Console() {
  const { session } = useShell();
  const { dark } = useSurroundings();
  const [conversation] = useOpenConversation();
  if (!session.admin) {
    return (
      <main className="gate">
        <h1>
          <img src={mark} alt="" width={28} /> Turnkeeper console
        </h1>
        <SignIn />
      </main>
    );
  }
  return (
    <div className="app console">
      <Navigation />
      <main>
        <Suspense>
          <Routes>
            {PAGES.map(([path, , , Page]) => (
              <Route key={path} path={path} element={<Page />} />
            ))}
            <Route path="flows/:id" element={<Editor />} />
            <Route path="*" element={<Navigate to="/flows" replace />} />
          </Routes>
        </Suspense>
      </main>
      <Suspense>{conversation && <Sheet key={conversation} />}</Suspense>
      <Toaster theme={dark ? "dark" : "light"} position="bottom-center" />
    </div>
  );
}

function Navigation() {
  const { session } = useShell();
  const [unfolded, setUnfolded] = useState(false);
  const often = { refetchInterval: 10_000 };
  const approvals = useQuery("get", "/api/v1/approvals", {}, often).data?.approvals ?? [];
  const handoffs = useQuery("get", "/api/v1/handoffs", {}, often).data?.handoffs ?? [];
  const counts: Record<string, number | undefined> = {
    inbox: approvals.length + handoffs.filter(({ unanswered }) => unanswered).length,
    repair: useQuery("get", "/api/v1/repairs", {}, { refetchInterval: 30_000 }).data?.repairs
      .length,
  };
  return (
    <nav className="sidebar" aria-label="Console" data-unfolded={unfolded}>
      <div className="brand">
        <img src={mark} alt="" width={24} /> <span className="spacer">Turnkeeper</span>
        <ThemeButton />
        <IconButton
          icon={Menu}
          label="Menu"
          className="menu-button"
          aria-expanded={unfolded}
          onClick={() => setUnfolded(!unfolded)}
        />
      </div>
      {PAGES.map(([path, name, Icon]) => (
        <NavLink key={path} className="row" to={`/${path}`} onClick={() => setUnfolded(false)}>
          <Icon size={16} /> <span className="spacer">{name}</span>
          {!!counts[path] && <b className="count">{counts[path]}</b>}
        </NavLink>
      ))}
      <div className="account">
        <input
          className="field"
          aria-label="Your name"
          placeholder="Your name"
          title="Visitors see it when you take over, and the log records it"
          maxLength={200}
          defaultValue={remembered.get("operator") ?? ""}
          onChange={(event) => remembered.set("operator", event.target.value)}
        />
        <a className="row" href="./">
          <MessageCircle size={16} /> Chat
        </a>
        <button className="row" onClick={() => void session.signOut()}>
          <LogOut size={16} /> Sign out
        </button>
      </div>
    </nav>
  );
}
