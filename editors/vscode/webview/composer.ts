// The box that lines are typed in: its keys, history and draft, and the row of controls under it.
import { contextUse, modelName } from "../src/figures";
import type { Opened, State } from "../src/protocol";
import { Chips } from "./chips";
import { baseName, button, type Child, fill, h, icon, plural, whenChanged } from "./dom";
import { call } from "./host";
import type { IconName } from "./icons";
import { Menu } from "./menu";

/** A message that awaits its answer or a later one's. */
interface Unanswered {
  conclude?: () => void;
}

export class Composer {
  private readonly input = h("textarea", { rows: "1", "aria-label": "Message Radian" });
  private readonly menu = new Menu(this.input, () => {
    this.typed();
  });
  readonly chips = new Chips();
  private readonly facts = h("div.facts");
  private readonly sendButton = button("send", "Send (Enter)", () => this.send(), icon("arrowUp"));
  private readonly stopButton = button("send.stop", "Stop (Esc)", () => this.cancel(), icon("debugStop"));
  readonly element = h(
    "div.composer",
    {},
    this.menu.element,
    this.chips.element,
    this.input,
    h("div.controls", {}, this.facts, this.stopButton, this.sendButton),
  );
  private session = "";
  /** What Esc would cancel, in the words of radian.cancel. */
  private running: string | undefined;
  private readonly unanswered: Unanswered[] = [];
  private history: string[] = [];
  /** How many lines back the input is, and what it held before that. */
  private recall = { depth: 0, unsent: "" };

  constructor(private readonly sent: () => void) {
    this.input.addEventListener("input", () => {
      this.typed();
    });
    this.input.addEventListener("blur", () => {
      this.menu.close();
    });
    this.input.addEventListener("keydown", (press) => {
      // Enter also confirms a word in an input method.
      if (press.isComposing || !(this.menu.press(press) || this.press(press))) return;
      press.preventDefault();
      press.stopPropagation();
    });
    this.input.addEventListener("paste", (paste) => {
      // Office programs copy a picture of the text along with it.
      if (paste.clipboardData?.types.includes("text/plain")) return;
      for (const file of paste.clipboardData?.files ?? []) void this.chips.addImage(file);
    });
    this.drawButtons();
  }

  get empty(): boolean {
    return this.input.value === "";
  }

  get focused(): boolean {
    return document.hasFocus() && document.activeElement === this.input;
  }

  focus(): void {
    this.input.focus();
  }

  open({ session, draft, inputs }: Opened, continues: boolean): void {
    if (session !== this.session) this.history = inputs;
    const keep = continues || session === this.session;
    this.session = session;
    this.set((keep && this.input.value) || draft);
  }

  /** Puts text ahead of whatever is typed. */
  prepend(text: string): void {
    this.set(this.empty ? text : `${text}\n${this.input.value}`);
    if (this.focused) void this.menu.update();
  }

  setState(state: State, manyFolders: boolean): void {
    const busy = state.status !== "idle";
    this.running = state.side?.find((word) => word !== "btw") ?? (busy ? "turn" : undefined);
    this.input.placeholder = busy ? "Steer, or /queue a follow-up" : "Ask anything, or type / or @";
    this.drawFacts(factsOf(state, manyFolders));
    this.drawButtons();
  }

  /** Esc clears the input, which Up brings back. With nothing to clear, it cancels. */
  escape(): void {
    if (this.empty) void this.cancel();
    else this.take();
  }

  private async cancel(): Promise<void> {
    if (this.running) await call("cancel", this.running);
  }

  private press({ key, shiftKey, altKey }: KeyboardEvent): boolean {
    const { value, selectionStart, selectionEnd } = this.input;
    if (shiftKey || altKey) return false;
    // Arrows move the cursor through text that is being edited, and leave it only from its ends.
    const browsing = this.recall.depth > 0 && selectionEnd === value.length;
    if (key === "ArrowUp" && (selectionStart === 0 || browsing || (!value.includes("\n") && value.length < 40)))
      return this.step(1);
    if (key === "ArrowDown" && browsing) return this.step(-1);
    if (key === "Enter") void this.send();
    return key === "Enter";
  }

  private step(by: number): boolean {
    const depth = this.recall.depth + by;
    const unsent = this.recall.depth === 0 ? this.input.value : this.recall.unsent;
    const text = depth === 0 ? unsent : this.history.at(-depth);
    if (text === undefined) return this.recall.depth > 0;
    this.input.value = text;
    this.recall = { depth, unsent };
    this.drawButtons();
    return true;
  }

  private take(): string {
    const text = this.input.value;
    if (text !== this.history.at(-1)) this.history.push(text);
    this.set("");
    return text;
  }

  private async send(): Promise<void> {
    if (!this.input.value.trim()) return;
    const text = this.take();
    // Most commands ignore attachments, so only a message uses them up.
    const command = /^\s*(!|\/(?!\/))/.test(text);
    const chips = command ? this.chips.all : this.chips.take();
    this.focus();
    this.sent();
    const attachments = chips.map(({ attachment }) => attachment);
    const mine: Unanswered = {};
    const waiting = command ? [] : this.unanswered;
    waiting.push(mine);
    const taken = await call("send", text, attachments);
    mine.conclude = () => {
      if (taken) return;
      this.set(this.empty ? text : `${text}\n${this.input.value}`);
      this.chips.add(...chips);
    };
    // Refused messages come back in the order typed, though a hook answers them in any.
    while (waiting.at(-1)?.conclude) waiting.pop()?.conclude?.();
  }

  private set(text: string): void {
    if (text !== this.input.value) this.input.value = text;
    this.menu.close();
    this.edited();
  }

  private typed(): void {
    this.edited();
    void this.menu.update();
  }

  private edited(): void {
    this.recall.depth = 0;
    this.drawButtons();
    void call("draft", this.session, this.input.value);
  }

  private drawButtons(): void {
    this.stopButton.hidden = !this.running;
    this.sendButton.hidden = Boolean(this.running) && this.empty;
    this.sendButton.disabled = this.empty;
  }

  private readonly drawFacts = whenChanged((facts: Fact[]) => fill(this.facts, ...facts.map(factButton)));
}

/** Something true of the session, and the line that shows or changes it. */
interface Fact {
  icon: IconName;
  text: string;
  label: string;
  line?: string;
  warns?: boolean;
}

function factsOf(state: State, manyFolders: boolean): Fact[] {
  const { model, thinking, folder, jobs } = state;
  const facts: (Fact | false)[] = [
    manyFolders && { icon: "folder", text: baseName(folder), label: `Folder: ${baseName(folder)}` },
    model
      ? {
          icon: "sparkle",
          text: modelName(state) + (thinking && thinking !== "off" ? ` · ${thinking}` : ""),
          label: `Model: ${model}`,
          line: "/model",
        }
      : { icon: "key", text: "Log in", label: "Log in to a provider", line: "/login" },
    state.window > 0 && {
      icon: "pieChart",
      text: contextUse(state),
      label: `Context: ${contextUse(state)} used`,
      line: "/context",
    },
    state.planning && { icon: "checklist", text: "Plan", label: "Plan mode is on; turn it off", line: "/plan off" },
    state.auto && {
      icon: "symbolEvent",
      text: "Auto",
      label: "Tools run without asking; ask again",
      line: "/auto off",
      warns: true,
    },
    state.access === "full" && {
      icon: "unlock",
      text: "Full access",
      label: "There is no sandbox; show access",
      line: "/access",
      warns: true,
    },
    jobs > 0 && { icon: "terminal", text: String(jobs), label: plural(jobs, "background job"), line: "/jobs" },
  ];
  return facts.filter((fact) => fact !== false);
}

function factButton({ icon: name, text, label, line, warns }: Fact): Child {
  const run = (): unknown => (line ? call("send", line) : call("chooseFolder"));
  return button(warns ? "fact.warns" : "fact", label, run, icon(name), h("span", {}, text));
}
