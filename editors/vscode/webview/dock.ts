// What stays in sight above the composer: the goal, the plan, the queue and the changes to review.
import type { ChangedFile } from "../src/bridge";
import type { Goal, Step } from "../src/protocol";
import { tally } from "./code";
import { baseName, button, type Child, fill, h, icon, iconButton, plural, whenChanged } from "./dom";
import { call } from "./host";
import { progress, steps } from "./items";

/** A part of the dock. It is hidden while `content` gives nothing. */
function part<T>(
  element: HTMLElement,
  content: (value: T) => Child[] | false,
): { element: HTMLElement; draw(value: T): void } {
  element.hidden = true;
  const draw = whenChanged((value: T) => {
    const children = content(value);
    fill(element, ...(children || [])).hidden = !children;
  });
  return { element, draw };
}

export const goal = part(
  h("div.line", { role: "group", "aria-label": "Goal" }),
  (now: Goal | undefined) =>
    now !== undefined && [
      icon(now.kind === "loop" ? "sync" : "target"),
      h(
        "div.stack",
        {},
        h("span.title", { title: now.text }, now.text),
        h("span.detail", {}, [now.status, now.budget].filter(Boolean).join(" · ")),
        now.note && h("span.title.detail", { title: now.note }, now.note),
      ),
    ],
);

export const plan = part(
  h("details", { "aria-label": "Plan", open: "" }),
  (list: Step[]) =>
    list.some(({ status }) => status !== "done") && [
      h("summary", {}, icon("chevronRight"), h("span.title", {}, "Plan"), h("span.tally", {}, progress(list))),
      steps(list),
    ],
);

export const queue = part(
  h("ul", { "aria-label": "Waiting to be sent" }),
  (pending: string[]) =>
    pending.length > 0 &&
    pending.map((text) =>
      h("li.line", { title: text }, icon("history"), h("span.title", {}, text), h("span.detail", {}, "waiting")),
    ),
);

export const changes = part(
  h("details", { "aria-label": "Changes to review", open: "" }),
  (files: ChangedFile[]) =>
    files.length > 0 && [
      h(
        "summary",
        {},
        icon("chevronRight"),
        h("span.title", {}, plural(files.length, "file"), h("span.wordy", {}, " changed")),
        button("small.quiet", undefined, () => call("settle", "revert"), "Revert all"),
        button("small.primary", undefined, () => call("settle", "keep"), "Keep all"),
      ),
      fileList(files, ({ path }) => [
        iconButton("discard", `Revert ${baseName(path)}`, () => call("settle", "revert", path)),
        iconButton("check", `Keep ${baseName(path)}`, () => call("settle", "keep", path)),
      ]),
    ],
);

export function fileList(files: ChangedFile[], actions: (file: ChangedFile) => Child[] = () => []): HTMLElement {
  const row = (file: ChangedFile): HTMLElement => {
    const name = baseName(file.path);
    const open = button(
      "file",
      `Review ${name}`,
      () => call("openDiff", file),
      icon("diff"),
      h("span.title", {}, name),
      tally(file),
    );
    open.title = file.path;
    return h("li.line", {}, open, ...actions(file));
  };
  return h("ul.files", {}, ...files.map(row));
}

export const element = h("div.dock", {}, goal.element, plan.element, changes.element, queue.element);
