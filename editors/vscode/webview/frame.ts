// What surrounds a conversation: the tabs of open sessions, and what an empty chat says.
import type { Tab } from "../src/bridge";
import { button, type Child, fill, h, icon, iconButton, whenChanged } from "./dom";
import { call } from "./host";

export const tabs = h("nav.tabs", { "aria-label": "Open sessions", hidden: "" });
let latest: Tab[] = [];

const redrawTabs = whenChanged((all: { session: string; title: string; status: string; shown: boolean }[]) => {
  const tab = ({ session, title, status, shown }: (typeof all)[number]): HTMLElement => {
    const mark = status !== "idle" && icon(status === "running" ? "loading" : "bellDot", status);
    const open = button("name", undefined, () => call("show", session), mark, h("span.title", { title }, title));
    open.ariaCurrent = String(shown);
    const close = iconButton("close", `Close ${title}`, () => {
      const state = latest.find((other) => other.session === session)?.state;
      return state && call("close", session, state);
    });
    return h(shown ? "div.tab.shown" : "div.tab", {}, open, close);
  };
  fill(tabs, ...all.map(tab)).hidden = all.length < 2;
});

export function drawTabs(all: Tab[], shown: string): void {
  latest = all;
  redrawTabs(
    all.map(({ session, state }) => ({
      session,
      title: state.title || "New session",
      status: state.status,
      shown: session === shown,
    })),
  );
}

export const welcome = h("div.welcome");

function greet(heading: string, text: string, ...more: Child[]): void {
  fill(welcome, h("div.logo"), h("h1", {}, heading), h("p.text", {}, text), ...more);
}

const keys: [string, string][] = [
  ["@", "Mention a file"],
  ["/", "Run a command"],
  ["!", "Run in the shell"],
  ["/btw", "Ask on the side"],
];

/** Whether the shown session has a model. It is unknown while the welcome is not drawn. */
let hasModel: boolean | undefined;

async function logIn(): Promise<void> {
  // A login only guesses at a model, so the user chooses one next.
  if (await call("send", "/login")) await call("send", "/model");
}

export function drawWelcome(model: string): void {
  if (hasModel === Boolean(model)) return;
  hasModel = Boolean(model);
  document.body.toggleAttribute("data-unavailable", false);
  if (hasModel) {
    const hints = keys.flatMap(([key, text]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)]);
    greet(
      "What shall we work on?",
      "Radian reads, edits and runs your code. You review each change.",
      h("dl", {}, ...hints),
    );
  } else {
    const login = button("primary", undefined, logIn, "Connect a model");
    greet(
      "Welcome to Radian",
      "Use a key from your provider. For a model on your own machine, type /model ollama.",
      login,
    );
  }
}

export function drawUnavailable(reason: string, remedy: "folder" | "restart"): void {
  const [heading, action] =
    remedy === "folder" ? ["Open a folder", "Open Folder"] : ["Radian is not running", "Try again"];
  hasModel = undefined;
  document.body.toggleAttribute("data-unavailable", true);
  greet(
    heading,
    reason,
    button("primary", undefined, () => call("remedy", remedy), action),
  );
}
