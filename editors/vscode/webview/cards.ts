// Approvals and questions, one card at a time. Arrows move, Enter chooses, Esc declines.
import type { Answer, Ask, AskParams, Option } from "../src/protocol";
import { diffView, highlighted } from "./code";
import type { Composer } from "./composer";
import { button, fill, h, icon, ticked } from "./dom";
import { call } from "./host";

/** With more options than this, typing narrows the list. */
const longList = 8;

export class Cards {
  readonly element = h("div.cards");
  private shown: string | undefined;

  constructor(private readonly composer: Composer) {}

  draw([ask]: AskParams[]): void {
    // Each session numbers its own questions.
    const key = ask && `${ask.session} ${ask.id}`;
    if (key === this.shown) return;
    const hadFocus = document.hasFocus() && this.element.contains(document.activeElement);
    const atRest = document.hasFocus() && document.activeElement?.matches("body, .composer *, .welcome *");
    this.shown = key;
    fill(this.element, ask && card(ask));
    // A card never takes the keyboard from the editor, or from a half-typed line.
    if (hadFocus || (this.composer.empty && atRest)) this.focus();
  }

  /** Focuses the first option, which refuses, or the composer if nothing is asked. */
  focus(): void {
    const first = this.element.querySelector<HTMLElement>(".option, input");
    if (first) first.focus();
    else this.composer.focus();
  }
}

function card(ask: AskParams): HTMLElement {
  const { kind, multiple } = ask;
  const [heading = ""] = ask.prompt.split("\n", 1);
  const answer = (reply: Answer | null): unknown => call("answer", ask.session, ask.id, reply);
  const hint =
    kind === "approval"
      ? "Or deny, and say what to do instead"
      : ask.options.length > 0
        ? "Or type an answer"
        : "Your answer";
  const input = h("input", { type: "text", placeholder: hint, "aria-label": hint });
  const picked = new Set<string>();
  const submit = (): void => {
    const text = input.value.trim() || undefined;
    if (text ?? picked.size > 0) answer({ selected: kind === "approval" ? ["deny"] : [...picked], text });
  };
  const choose = ({ id }: Option, element: HTMLElement): void => {
    if (multiple) element.ariaChecked = String(!picked.delete(id) && Boolean(picked.add(id)));
    else answer({ selected: [id], text: id === "deny" ? input.value.trim() || undefined : undefined });
  };
  const options = ask.options.map((option) => optionButton(ask, option, choose));
  const element = h(
    `section.card.${kind}`,
    { role: "alertdialog", "aria-labelledby": "prompt" },
    h(
      "header",
      {},
      icon(kind === "approval" ? "shield" : "question"),
      h("div.text", { id: "prompt" }, h("strong", {}, heading), ask.prompt.slice(heading.length)),
    ),
    ask.command ? highlighted(ask.command, "bash") : undefined,
    ask.diff ? diffView(ask.diff) : undefined,
    options.length > 0 && h("div.options", {}, ...options),
    kind !== "confirm" && input,
    kind === "question" &&
      h(
        "footer",
        {},
        button("quiet", undefined, () => answer(null), "Skip"),
        button("primary", undefined, submit, "Submit"),
      ),
  );
  if (options.length > longList) narrow(element, input, options);
  element.addEventListener("keydown", (press) => {
    if (press.isComposing) return;
    if (press.key === "Escape") answer(null);
    else if (
      press.key === "Enter" &&
      (press.target === input || (multiple && options.includes(press.target as HTMLButtonElement)))
    )
      submit();
    else if (!moveFocus(element, press)) return;
    press.preventDefault();
    press.stopPropagation();
  });
  return element;
}

function optionButton(
  { kind, multiple }: Ask,
  option: Option,
  choose: (option: Option, element: HTMLElement) => void,
): HTMLButtonElement {
  const style = kind === "question" ? "row" : option.id === "allow" || option.id === "yes" ? "primary" : "quiet";
  const text = h(
    "span",
    {},
    h("span.label", {}, ...ticked(option.label)),
    option.detail && h("span.detail", {}, option.detail),
  );
  const element = button(
    `option.${style}`,
    undefined,
    () => {
      choose(option, element);
    },
    multiple && h("span.box", {}, icon("check")),
    text,
  );
  if (multiple) Object.assign(element, { role: "checkbox", ariaChecked: "false" });
  return element;
}

/** Turns the text field into a filter as well. Enter takes the option, if just one is left. */
function narrow(element: HTMLElement, input: HTMLInputElement, options: HTMLButtonElement[]): void {
  input.placeholder = "Type to filter";
  element.querySelector(".options")?.before(input);
  input.addEventListener("input", () => {
    for (const option of options)
      option.hidden = !option.textContent.toLowerCase().includes(input.value.trim().toLowerCase());
  });
  input.addEventListener("keydown", (press) => {
    const [only, another] = options.filter(({ hidden }) => !hidden);
    if (press.key !== "Enter" || press.isComposing || !only || another) return;
    press.stopPropagation();
    only.click();
  });
}

function moveFocus(element: HTMLElement, { key, target }: KeyboardEvent): boolean {
  const sideways = !(target instanceof HTMLInputElement);
  const forward = key === "ArrowDown" || (sideways && key === "ArrowRight");
  if (!forward && !(key === "ArrowUp" || (sideways && key === "ArrowLeft"))) return false;
  const stops = [...element.querySelectorAll<HTMLElement>(".option:not([hidden]), input")];
  const at = stops.indexOf(target as HTMLElement);
  if (at >= 0) stops.at((at + (forward ? 1 : -1)) % stops.length)?.focus();
  return at >= 0;
}
