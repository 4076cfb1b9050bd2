// The composer's completion menu. The server says what to offer.
import type { Completion } from "../src/protocol";
import { fill, h } from "./dom";
import { call } from "./host";

export class Menu {
  readonly element = h("ul.menu", { id: "menu", role: "listbox", "aria-label": "Completions", hidden: "" });
  /** The offer, and the text before the cursor that it was made for. */
  private offer: (Completion & { text: string }) | undefined;
  private index = 0;
  private moved = false;
  private requests = 0;

  constructor(
    private readonly input: HTMLTextAreaElement,
    private readonly changed: () => void,
  ) {
    input.setAttribute("aria-controls", "menu");
    input.setAttribute("aria-autocomplete", "list");
  }

  private get typed(): string {
    return this.input.value.slice(0, this.input.selectionStart);
  }

  /** Whether the cursor is in a command or an @ path. */
  get applies(): boolean {
    return /^\s*\/(?!\/)|(^|\s)@\S*$/.test(this.typed);
  }

  async update(): Promise<void> {
    if (!this.applies) {
      this.close();
      return;
    }
    const request = ++this.requests;
    const text = this.typed;
    const completion = await call("complete", text).catch(() => undefined);
    if (request !== this.requests) return;
    this.offer = completion?.items.length ? { ...completion, text } : undefined;
    this.moved = false;
    this.draw();
  }

  close(): void {
    this.requests++;
    this.offer = undefined;
    this.draw();
  }

  /** Says whether the menu took the key. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const { offer } = this;
    if (shiftKey) return false;
    if (key === "Tab" && this.applies) void this.complete();
    else if (!offer) return false;
    else if (key === "Escape") this.close();
    else if (key === "ArrowDown" || key === "ArrowUp") this.move(key === "ArrowDown" ? 1 : -1, offer.items.length);
    else if (key === "Enter" && this.unfinished(offer)) this.accept(this.index);
    else return false;
    return true;
  }

  /** Enter finishes a half-typed word, but sends a line that is already whole. */
  private unfinished({ text, start, items }: Completion & { text: string }): boolean {
    if (text !== this.typed) return false;
    const word = text.slice(start);
    return this.moved || (word !== "" && !items.some(({ insert }) => insert.trimEnd() === word));
  }

  private async complete(): Promise<void> {
    if (this.offer?.text !== this.typed) await this.update();
    this.accept(this.index);
  }

  private accept(index: number): void {
    const candidate = this.offer?.items[index];
    if (!candidate || this.offer?.text !== this.typed) return;
    // A folder or a glued name goes on; anything else is a whole word.
    const gap = /[/:\s]$/.test(candidate.insert) ? "" : " ";
    this.input.setRangeText(candidate.insert + gap, this.offer.start, this.offer.text.length, "end");
    this.close();
    this.changed();
  }

  private move(by: number, count: number): void {
    this.moved = true;
    this.select((this.index + by + count) % count);
  }

  private select(index: number): void {
    this.element.children[this.index]?.setAttribute("aria-selected", "false");
    this.index = index;
    const row = this.element.children[index];
    row?.setAttribute("aria-selected", "true");
    row?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", row?.id ?? "");
  }

  private draw(): void {
    const rows = (this.offer?.items ?? []).map(({ label, detail }, index) => {
      const row = h(
        "li",
        { id: `offer-${index}`, role: "option" },
        h("span.label", {}, label),
        h("span.detail", {}, detail),
      );
      row.addEventListener("mousedown", (press) => {
        press.preventDefault();
        this.accept(index);
      });
      return row;
    });
    fill(this.element, ...rows).hidden = rows.length === 0;
    this.select(0);
  }
}
