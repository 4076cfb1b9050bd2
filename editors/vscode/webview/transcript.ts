// The list of items. Drawing a delta touches only its own item: items sit in
// sheets, and the browser lays out and paints only the sheets in view.
import type { Delta, Item, Opened } from "../src/protocol";
import { button, fill, h } from "./dom";
import { call } from "./host";
import { type View, viewFor } from "./items";

const sheetSize = 40;

interface Entry {
  item: Item;
  view: View;
}

export class Transcript {
  private readonly sheets = h("div.sheets");
  private readonly older = button("older.quiet", undefined, () => this.pageIn(), "Show earlier messages");
  /** It is a reversed column, so the browser itself holds the end in view until the user scrolls away. */
  readonly element = h("main.transcript", {
    role: "log",
    "aria-label": "Conversation",
    "aria-live": "off",
    tabindex: "0",
  });
  private entries = new Map<string, Entry>();
  private readonly grown = new Set<Entry>();
  private cursor: string | undefined;
  /** What is not part of a session, by the id of the item that it follows, or "" before the first. */
  private notes = new Map<string, HTMLElement[]>();
  private readonly notesBySession = new Map<string, typeof this.notes>();
  private lastId = "";

  constructor(welcome: HTMLElement, working: HTMLElement) {
    this.element.append(h("div.column", {}, this.older, this.sheets, welcome, working));
    this.older.hidden = true;
    const top = new IntersectionObserver(
      (seen) => seen.some(({ isIntersecting }) => isIntersecting) && void this.pageIn(),
      {
        root: this.element,
      },
    );
    top.observe(this.older);
  }

  reset({ session, items, older }: Opened): void {
    this.entries = new Map();
    this.grown.clear();
    this.notes = this.notesBySession.get(session) ?? new Map<string, HTMLElement[]>();
    this.notesBySession.set(session, this.notes);
    this.lastId = "";
    fill(this.sheets);
    if (!older) this.putNotes("", this.sheets);
    for (const item of items) this.put(item);
    this.setCursor(older);
    this.toEnd();
  }

  /** Forgets the notes of every other session. */
  retain(sessions: string[]): void {
    for (const session of this.notesBySession.keys())
      if (!sessions.includes(session)) this.notesBySession.delete(session);
  }

  put(item: Item, sheets: ParentNode = this.sheets): void {
    const known = this.entries.get(item.id);
    const entry = known ?? { item, view: viewFor(item) };
    entry.item = item;
    entry.view.draw(item);
    this.grown.delete(entry);
    if (known) return;
    this.entries.set(item.id, entry);
    const nest = this.entries.get(item.parent ?? "")?.view.nest;
    (nest ?? lastSheet(sheets)).append(entry.view.element);
    if (sheets === this.sheets) this.lastId = item.id;
    this.putNotes(item.id, sheets);
  }

  /** Deltas that arrive within one frame are drawn together. */
  append({ item, text }: Delta): void {
    const entry = this.entries.get(item);
    if (!entry) return;
    entry.item.text += text;
    if (this.grown.size === 0) {
      requestAnimationFrame(() => {
        for (const { view, item } of this.grown) view.grow(item);
        this.grown.clear();
      });
    }
    this.grown.add(entry);
  }

  /** Adds what is not part of the session, such as a command's output. */
  note(element: HTMLElement): void {
    this.notes.set(this.lastId, [...(this.notes.get(this.lastId) ?? []), element]);
    lastSheet(this.sheets).append(element);
    this.toEnd();
  }

  toEnd(): void {
    this.element.scrollTop = 0;
  }

  private putNotes(after: string, sheets: ParentNode): void {
    for (const note of this.notes.get(after) ?? []) lastSheet(sheets).append(note);
  }

  private setCursor(cursor: string | undefined): void {
    this.cursor = cursor;
    this.older.hidden = !cursor;
    this.older.disabled = false;
  }

  private async pageIn(): Promise<void> {
    const { cursor, entries } = this;
    if (!cursor || this.older.disabled) return;
    this.older.disabled = true;
    const page = await call("history", cursor).finally(() => (this.older.disabled = false));
    if (entries !== this.entries) return;
    const sheets = document.createDocumentFragment();
    if (!page.older) this.putNotes("", sheets);
    for (const item of page.items) if (!entries.has(item.id)) this.put(item, sheets);
    this.sheets.prepend(sheets);
    this.setCursor(page.older);
  }
}

function lastSheet(sheets: ParentNode): Element {
  const last = sheets.lastElementChild;
  return last && last.childElementCount < sheetSize ? last : sheets.appendChild(h("div.sheet"));
}
