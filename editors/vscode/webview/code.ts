// Draws code: highlighted blocks and unified diffs.
import hljs from "highlight.js/lib/common";
import { call } from "./host";
import { fill, h, icon, iconButton } from "./dom";

/** Longer code is left plain, because highlighting it would stall the page. */
const highlightLimit = 50_000;

export function copyButton(label: string, text: () => string): HTMLElement {
  const element = iconButton("copy", label, async () => {
    await call("copy", text());
    fill(element, icon("check"));
    setTimeout(() => fill(element, icon("copy")), 1500);
  });
  return element;
}

export function highlighted(source: string, language: string): HTMLElement {
  const code = h("code", {}, source);
  // highlight.js escapes the source; the only tags in its output are its own spans.
  if (source.length <= highlightLimit && hljs.getLanguage(language))
    code.innerHTML = hljs.highlight(source, { language }).value;
  return h("pre", { tabindex: "0" }, code);
}

export function codeBlock(source: string, language: string): HTMLElement {
  const heading = h(
    "div.code-heading",
    {},
    h("span", {}, language),
    copyButton("Copy code", () => source),
  );
  return h("div.code", {}, heading, highlighted(source, language));
}

type Role = "added" | "removed" | "same" | "gap";

/** The lines of a diff, without its file headers. Only a hunk's header says where they end. */
function diffLines(diff: string): { role: Role; text: string }[] {
  const lines: { role: Role; text: string }[] = [];
  let left = 0;
  for (const text of diff.split(/\r?\n/)) {
    const header = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(text);
    if (header) {
      left = Number(header[1] ?? 1) + Number(header[2] ?? 1);
      if (lines.length > 0) lines.push({ role: "gap", text: "⋯" });
    } else if (left > 0 && !text.startsWith("\\")) {
      const role = text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : "same";
      left -= role === "same" ? 2 : 1;
      lines.push({ role, text });
    } else if (text && !/^(---|\+\+\+|diff|\\) /.test(text)) {
      lines.push({ role: "gap", text });
    }
  }
  return lines;
}

/** With `trim`, one line of context is left at each end. */
export function diffView(diff: string, { trim = false } = {}): HTMLElement {
  const lines = diffLines(diff);
  const changed = ({ role }: { role: Role }): boolean => role !== "same";
  const shown = trim ? lines.slice(Math.max(0, lines.findIndex(changed) - 1), lines.findLastIndex(changed) + 2) : lines;
  const rows = h("code");
  for (const { role, text } of shown) rows.append(h(`span.${role}`, {}, `${text}\n`));
  return h("pre.diff", { tabindex: "0", role: "group", "aria-label": "Diff" }, rows);
}

export function diffSize(diff: string): { added: number; removed: number } {
  const lines = diffLines(diff);
  const count = (wanted: Role): number => lines.filter(({ role }) => role === wanted).length;
  return { added: count("added"), removed: count("removed") };
}

export function tally({ added, removed }: { added: number; removed: number }): HTMLElement {
  return h("span.tally", {}, h("span.plus", {}, `+${added}`), " ", h("span.minus", {}, `−${removed}`));
}
