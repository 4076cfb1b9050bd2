// The overlay that a side question's answer streams into.
import type { Btw } from "../src/protocol";
import { copyButton } from "./code";
import { fill, h, icon, iconButton } from "./dom";
import { call } from "./host";
import { notice } from "./items";
import { Markdown } from "./markdown";

export class SideAnswer {
  private readonly question = h("span.title");
  private readonly body = h("div.body", { tabindex: "0" });
  readonly element = h("section.btw", { role: "dialog", "aria-label": "Side question", hidden: "" });
  private markdown = new Markdown();
  private text = "";
  private running = false;

  constructor() {
    const close = iconButton("close", "Close (Esc)", () => this.dismiss());
    this.element.append(
      h(
        "header",
        {},
        icon("comment"),
        this.question,
        copyButton("Copy side answer", () => this.text),
        close,
      ),
      this.body,
    );
  }

  draw({ status, text, question }: Btw): void {
    if (question !== undefined) this.begin(question);
    this.running = status === "running";
    this.element.ariaBusy = String(this.running);
    if (status !== "error") this.text += text;
    if (this.running) this.markdown.draw(this.text);
    else this.markdown.finish(this.text);
    if (status === "error") this.body.append(notice(text, true));
  }

  /** Closes the overlay, cancelling a running question. Says whether it was open. */
  dismiss(): boolean {
    if (this.element.hidden) return false;
    if (this.running) void call("cancel", "btw");
    this.hide();
    return true;
  }

  hide(): void {
    this.element.hidden = true;
  }

  private begin(question: string): void {
    this.text = "";
    this.markdown = new Markdown();
    fill(this.question, question).title = question;
    fill(this.body, this.markdown.element);
    this.element.hidden = false;
  }
}
