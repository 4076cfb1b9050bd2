// The chat's page. It draws what the extension sends and reports what the user
// does; it never talks to the server.
import "./style/base.css";
import "./style/transcript.css";
import "./style/results.css";
import "./style/markdown.css";
import "./style/composer.css";
import type { Update } from "../src/bridge";
import type { Item, Opened, State } from "../src/protocol";
import { SideAnswer } from "./btw";
import { Cards } from "./cards";
import { Composer } from "./composer";
import { contextChart } from "./context";
import * as dock from "./dock";
import { h, icon } from "./dom";
import { drawTabs, drawUnavailable, drawWelcome, tabs, welcome } from "./frame";
import { call, listen } from "./host";
import { notice, plainText } from "./items";
import { applyTheme } from "./theme";
import { Transcript } from "./transcript";

const working = h("div.working", { hidden: "" }, icon("loading"), "Working", h("span.detail", {}, "Esc to stop"));
/** Screen readers hear each answer once, when it is whole, and not every delta. */
const spoken = h("div.spoken", { role: "status" });
const transcript = new Transcript(welcome, working);
const composer = new Composer(() => {
  transcript.toEnd();
});
const cards = new Cards(composer);
const btw = new SideAnswer();

function open(opened: Opened, continues: boolean): void {
  document.body.dataset.session = opened.session;
  btw.hide();
  applyTheme(opened.theme);
  transcript.reset(opened);
  dock.plan.draw(opened.items.findLast(isPlan)?.plan ?? []);
  composer.open(opened, continues);
}

function isPlan({ kind, parent }: Item): boolean {
  return kind === "plan" && !parent;
}

function put(item: Item): void {
  transcript.put(item);
  if (isPlan(item)) dock.plan.draw(item.plan ?? []);
  if (item.kind === "assistant" && item.status === "done" && !item.parent) spoken.textContent = item.text;
}

function setState(state: State, manyFolders: boolean): void {
  drawWelcome(state.model);
  document.body.dataset.status = state.status;
  working.hidden = state.status !== "running";
  dock.goal.draw(state.goal);
  dock.queue.draw(state.pending ?? []);
  composer.setState(state, manyFolders);
}

function output({ text, failed, context, files }: Extract<Update, { type: "notice" }>): HTMLElement {
  if (context) return contextChart(context, text);
  if (files?.length && text.includes("\n"))
    return h("div.listing", {}, dock.fileList(files), plainText("Unified diff", text));
  spoken.textContent = failed ? "" : text;
  return notice(text, failed);
}

type Handlers = { [Type in Update["type"]]: (update: Extract<Update, { type: Type }>) => void };

const handlers: Handlers = {
  opened: ({ opened, continues }) => open(opened, continues),
  unavailable: ({ reason, remedy }) => drawUnavailable(reason, remedy),
  item: ({ item }) => put(item),
  delta: ({ delta }) => transcript.append(delta),
  btw: (update) => btw.draw(update.btw),
  tabs: ({ tabs: all, shown, manyFolders }) => {
    drawTabs(all, shown);
    transcript.retain(all.map(({ session }) => session));
    for (const { session, state } of all) if (session === shown) setState(state, manyFolders);
  },
  asks: ({ asks }) => cards.draw(asks),
  notice: (update) => transcript.note(output(update)),
  pending: ({ files }) => dock.changes.draw(files),
  compose: ({ text }) => composer.prepend(text),
  attach: ({ chip }) => composer.chips.add(chip),
  selection: ({ label }) => composer.chips.offer(label),
  theme: ({ theme }) => applyTheme(theme),
  focus: () => cards.focus(),
};

listen((update) => (handlers[update.type] as (update: Update) => void)(update));
window.addEventListener("unhandledrejection", (failure) => {
  failure.preventDefault();
  transcript.note(notice(failure.reason instanceof Error ? failure.reason.message : String(failure.reason), true));
});
window.addEventListener("focus", () => {
  if (document.activeElement === document.body && getSelection()?.isCollapsed) cards.focus();
});
document.addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing && !btw.dismiss()) composer.escape();
});

const stage = h("div.stage", {}, btw.element, transcript.element);
document.body.append(tabs, stage, h("div.foot", {}, dock.element, cards.element, composer.element), spoken);
void call("ready");
