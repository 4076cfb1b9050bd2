// One view for each kind of transcript item.
import type { Item, Status, Step } from "../src/protocol";
import { copyButton, diffSize, diffView, highlighted, tally } from "./code";
import { baseName, type Child, fill, h, icon, iconButton, ticked } from "./dom";
import { call } from "./host";
import type { IconName } from "./icons";
import { fileLink, Markdown } from "./markdown";

export interface View {
  readonly element: HTMLElement;
  /** Where a subagent's items go. */
  readonly nest?: HTMLElement;
  /** Draws the item anew. */
  draw(item: Item): void;
  /** Draws the item after text was appended to it. */
  grow(item: Item): void;
}

export function viewFor(item: Item): View {
  switch (item.kind) {
    case "user":
      return simple(h("article.user", { "aria-label": "You" }), user);
    case "notice":
      return simple(h("div"), ({ text, status }) => [notice(text, status === "error")]);
    case "assistant":
      return assistant();
    case "reasoning":
    case "compaction":
      return aside();
    case "plan":
      return plan();
    case "tool":
    case "shell":
      return toolCall();
  }
}

function simple(element: HTMLElement, content: (item: Item) => Child[]): View {
  const draw = (item: Item): void => void fill(element, ...content(item));
  return { element, draw, grow: draw };
}

function user({ id, text, parent }: Item): Child[] {
  const rewind = !parent && iconButton("discard", "Rewind to here", () => call("rewind", id));
  return [
    h("div.text", {}, text),
    h(
      "div.actions",
      {},
      copyButton("Copy message", () => text),
      rewind,
    ),
  ];
}

export function notice(text: string, failed = false): HTMLElement {
  // Runs of spaces on several lines are columns, which need a fixed pitch.
  const columns = text.includes("\n") && /\S {2,}\S/.test(text);
  const body = columns ? table(text) : h("div.text", {}, ...ticked(text));
  return h(
    failed ? "div.notice.failed" : "div.notice",
    { role: failed ? "alert" : "note" },
    !columns && icon(failed ? "error" : "info"),
    body,
  );
}

/** In a narrow view, a line's later columns wrap together under its first. */
function table(text: string): HTMLElement {
  const element = h("pre");
  for (const line of text.split("\n")) {
    const [, first = line, rest] = /^(.*?\S {2,})(\S.*)$/.exec(line) ?? [];
    element.append(h("div", {}, first || "\n", rest && h("span", {}, rest)));
  }
  return element;
}

/** A command's own text, folded away under the drawing that stands for it. */
export function plainText(title: string, text: string, open = false): HTMLElement {
  const heading = h("summary", {}, h("span.title", {}, title), icon("chevronRight"));
  return h("details.fold", { open: open ? "" : undefined }, heading, h("pre", { tabindex: "0" }, text));
}

/** Keeps `holder` showing an item's text as Markdown. */
function prose(holder: HTMLElement): Pick<View, "draw" | "grow"> {
  let markdown = new Markdown();
  return {
    draw({ text, status }) {
      markdown = new Markdown();
      if (status === "running") markdown.draw(text);
      else markdown.finish(text);
      fill(holder, markdown.element);
    },
    grow({ text }) {
      markdown.draw(text);
    },
  };
}

function assistant(): View {
  const element = h("article.assistant", { "aria-label": "Radian" });
  const { draw, grow } = prose(element);
  return {
    element,
    grow,
    draw(item) {
      draw(item);
      element.hidden = item.status !== "running" && !item.text.trim();
      if (item.status === "running") return;
      element.append(
        h(
          "div.actions",
          {},
          copyButton("Copy answer", () => item.text),
        ),
      );
      if (item.status !== "done")
        element.append(h("div.cut", {}, item.status === "cancelled" ? "Stopped" : "Cut short"));
    },
  };
}

/** A row that opens. It follows `suggest` until the user opens or closes it by hand. */
class Fold {
  readonly heading = h("summary");
  readonly body = h("div.body");
  readonly element = h("details.fold", {}, this.heading, this.body);
  private touched = false;

  constructor() {
    this.heading.addEventListener("click", (click) => (this.touched ||= !click.defaultPrevented));
  }

  label(name: IconName, status: Status, title: Child, ...more: Child[]): void {
    const marks = { running: "loading", done: name, error: "error", cancelled: "circleSlash" } as const;
    const words = { running: "Running", done: undefined, error: "Failed", cancelled: "Cancelled" };
    this.element.dataset.status = status;
    fill(this.heading, icon(marks[status], words[status]), h("span.title", {}, title), ...more, icon("chevronRight"));
  }

  suggest(open: boolean): void {
    if (!this.touched) this.element.open = open;
  }
}

function aside(): View {
  const fold = new Fold();
  const { draw, grow } = prose(fold.body);
  return {
    element: fold.element,
    grow,
    draw(item) {
      const running = item.status === "running";
      fold.element.classList.add(item.kind);
      if (item.kind === "reasoning") fold.label("lightbulb", item.status, running ? "Thinking…" : "Thought");
      else fold.label("fold", item.status, item.title ?? (running ? "Compacting…" : "Compaction"));
      fold.suggest(running && item.kind === "reasoning");
      draw(item);
    },
  };
}

export function steps(list: Step[]): HTMLElement {
  const marks = { pending: "circleLarge", active: "arrowCircleRight", done: "pass" } as const;
  return h(
    "ol.steps",
    {},
    ...list.map(({ text, status }) => h(`li.${status}`, {}, icon(marks[status], status), h("span", {}, text))),
  );
}

export function progress(list: Step[]): string {
  return `${list.filter(({ status }) => status === "done").length} of ${list.length}`;
}

function plan(): View {
  const fold = new Fold();
  const draw = ({ plan: list = [] }: Item): void => {
    fold.label("checklist", "done", "Plan", h("span.tally", {}, progress(list)));
    fill(fold.body, steps(list));
  };
  return { element: fold.element, draw, grow: draw };
}

const toolIcons = new Map<string, IconName>([
  ["read", "file"],
  ["write", "newFile"],
  ["edit", "edit"],
  ["grep", "search"],
  ["find", "search"],
  ["shell", "terminal"],
  ["fetch", "globe"],
  ["agent", "hubot"],
  ["ask", "question"],
  ["plan", "checklist"],
  ["goal", "target"],
  ["remember", "bookmark"],
  ["memory_search", "bookmark"],
]);

/** A running call shows this many of its newest characters. */
const liveTail = 8000;
/** A diff of up to this many changed lines starts open. */
const shortDiff = 12;

function toolCall(): View {
  const fold = new Fold();
  const output = h("pre.output", { tabindex: "0" });
  const nest = h("div.nest");
  const grow = ({ text, status, kind }: Item): void => {
    output.textContent = (status === "running" ? text.slice(-liveTail) : text).trimEnd();
    if (text && (status === "running" || kind === "shell")) fold.suggest(true);
  };
  const draw = (item: Item): void => {
    const { tool, status } = item;
    const name = tool?.name ?? "shell";
    const size = tool?.diff ? diffSize(tool.diff) : undefined;
    const place = tool?.locations?.length === 1 ? tool.locations[0] : undefined;
    const title = item.title ?? name;
    fold.element.classList.add(item.kind);
    // The plan has an item of its own.
    fold.element.hidden = name === "plan" && status === "done";
    fold.element.classList.toggle("excluded", item.excluded ?? false);
    fold.label(
      toolIcons.get(name) ?? "tools",
      status,
      title,
      size && tally(size),
      place && iconButton("goToFile", `Open ${baseName(place.path)}`, () => call("openFile", place)),
    );
    fold.heading.title = title;
    fill(
      fold.body,
      tool?.diff ? diffView(tool.diff, { trim: true }) : input(item),
      nest,
      !(size && status === "done" && !item.text.includes("\n")) && output,
      places(item),
    );
    const short = size !== undefined && status === "done" && size.added + size.removed <= shortDiff;
    fold.suggest(short || status === "error" || (status === "running" && name === "agent"));
    grow(item);
  };
  return { element: fold.element, nest, draw, grow };
}

/** The arguments, where the title may not tell them all. */
function input({ tool, title = "" }: Item): Child {
  const values = Object.values(tool?.input ?? {}) as unknown[];
  if (!tool || (title.length < 40 && values.every((value) => title.includes(String(value))))) return undefined;
  const { command } = tool.input as { command?: unknown };
  return typeof command === "string"
    ? highlighted(command, "bash")
    : highlighted(JSON.stringify(tool.input, undefined, 2), "json");
}

function places({ tool }: Item): Child {
  const all = tool?.locations ?? [];
  return (
    all.length > 1 &&
    h(
      "div.places",
      {},
      ...all.map((place) => fileLink(place, baseName(place.path) + (place.line ? `:${place.line}` : ""))),
    )
  );
}
