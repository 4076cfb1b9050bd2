// Draws the model's Markdown. Elements are built from the parser's tokens, and no
// attribute is copied unchecked, so the text can hold no HTML, image or command.
import markdownIt, { type Token } from "markdown-it";
import type { Location } from "../src/protocol";
import { codeBlock } from "./code";
import { button, h } from "./dom";
import { call } from "./host";

const parser = markdownIt({ html: false, linkify: true, breaks: true });
// Many file names end like a domain: main.py, README.md.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// Every target is parsed as a link, and `link` decides what it may do.
parser.validateLink = () => true;

/** Markdown that grows. Only its last blocks are drawn again, however long it gets. */
export class Markdown {
  readonly element = h("div.markdown");
  private settledLength = 0;
  private unsettled: ChildNode[] = [];

  draw(text: string): void {
    const rest = text.slice(this.settledLength);
    const tokens = parser.parse(rest, {});
    const starts = tokens.filter(({ level, nesting }) => level === 0 && nesting >= 0);
    // The last block may yet turn out to continue the one before it, as "2" does once it is "2.".
    const open = starts.at(-2);
    const cut = open ? tokens.indexOf(open) : 0;
    for (const node of this.unsettled) node.remove();
    const tail = build(tokens.slice(cut));
    this.unsettled = [...tail.childNodes];
    this.element.append(build(tokens.slice(0, cut)), tail);
    this.settledLength += offsetOfLine(rest, open?.map?.[0] ?? 0);
  }

  /** Draws the final text whole, since a reference may be defined after its use. */
  finish(text: string): void {
    this.element.replaceChildren(build(parser.parse(text, {})));
    for (const code of this.element.querySelectorAll(":not(pre, a, button) > code")) void linkIfFile(code);
  }
}

function offsetOfLine(text: string, line: number): number {
  const breaks = /\r\n?|\n/g;
  for (let passed = 0; passed < line; passed++) breaks.exec(text);
  return breaks.lastIndex;
}

function build(tokens: Token[]): DocumentFragment {
  const root = document.createDocumentFragment();
  const parents: ParentNode[] = [];
  for (const token of tokens) {
    // Hidden tokens are the paragraphs of a tight list.
    if (token.hidden) continue;
    const parent = parents.at(-1) ?? root;
    if (token.nesting < 0) parents.pop();
    else if (token.nesting > 0) parents.push(parent.appendChild(container(token)));
    else parent.append(leaf(token));
  }
  return root;
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? "");
}

function container(token: Token): HTMLElement {
  if (token.type === "link_open") return link(attribute(token, "href"));
  const element = document.createElement(token.tag);
  if (element instanceof HTMLOListElement) element.start = Number(attribute(token, "start") || 1);
  if (element instanceof HTMLTableCellElement)
    element.style.textAlign = attribute(token, "style").replace("text-align:", "");
  return element;
}

function leaf(token: Token): Node | string {
  switch (token.type) {
    case "inline":
      return build(token.children ?? []);
    case "fence":
    case "code_block":
      return codeBlock(token.content.replace(/\n$/, ""), token.info.trim().split(/\s/, 1).join(""));
    case "code_inline":
      return h("code", {}, token.content);
    case "softbreak":
    case "hardbreak":
      return h("br");
    case "hr":
      return h("hr");
    case "image": {
      // Loading it would tell its server whatever the model put in the address.
      const element = link(attribute(token, "src"));
      element.append(`[image${token.content && ": "}${token.content}]`);
      return element;
    }
    default:
      return token.content;
  }
}

/** A web address is left to VS Code, which asks first. A path opens in the editor. Anything else is inert. */
function link(target: string): HTMLElement {
  if (/^https?:\/\//i.test(target)) return h("a", { href: target, title: target });
  const place = placeOf(parser.normalizeLinkText(target).replace(/^file:\/\/(\/(?=[a-z]:))?/i, ""));
  return place ? fileLink(place) : h("span");
}

/** Reads `path`, `path:12`, `path:12:3`, `path:12-20` and `path#L12`. */
function placeOf(text: string): Location | undefined {
  const [, path, line] = /^((?:[a-z]:[/\\])?[^:#]+)(?:(?::|#L)(\d+)(?:[-:]L?\d+)?)?$/i.exec(text) ?? [];
  return path ? { path, line: Number(line) || undefined } : undefined;
}

export function fileLink(place: Location, ...children: (Node | string)[]): HTMLElement {
  const element = button("link", undefined, () => call("openFile", place), ...children);
  element.title = `Open ${place.path}`;
  element.role = "link";
  return element;
}

async function linkIfFile(code: Element): Promise<void> {
  const place = /^\S*[./\\]\S+$/.test(code.textContent) ? placeOf(code.textContent) : undefined;
  if (place && (await call("isFile", place.path))) code.replaceWith(fileLink(place, code.cloneNode(true)));
}
