// Builds elements. A string child becomes a text node, so text stays text.
import { type IconName, icons } from "./icons";

export type Child = Node | string | false | undefined;

/** `h("div.row.muted", { role: "status" }, "text")` */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  attributes: Record<string, string | undefined> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag as Tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children. */
export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function icon(name: IconName, label?: string): HTMLElement {
  const element = h(
    `i.icon.icon-${name}`,
    label ? { role: "img", "aria-label": label, title: label } : { "aria-hidden": "true" },
  );
  element.style.maskImage = `url("${CSS.escape(icons[name])}")`;
  return element;
}

export function button(
  style: string,
  label: string | undefined,
  run: () => unknown,
  ...children: Child[]
): HTMLButtonElement {
  const element = h(`button.${style}`, { type: "button", title: label, "aria-label": label }, ...children);
  element.addEventListener("click", (click) => {
    // Inside a summary, a click would also fold it.
    click.preventDefault();
    run();
  });
  return element;
}

export function iconButton(name: IconName, label: string, run: () => unknown): HTMLButtonElement {
  return button("tool", label, run, icon(name));
}

/** Makes a part that is drawn again only when its value differs, so that it keeps focus and folds. */
export function whenChanged<T>(draw: (value: T) => void): (value: T) => void {
  let last: string | undefined;
  return (value) => {
    const now = JSON.stringify([value]);
    if (now !== last) draw(value);
    last = now;
  };
}

/** Plain text in which `backticks` mark what to type. */
export function ticked(text: string): Child[] {
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));
}

export function baseName(path: string): string {
  return path.split(/[/\\]/).pop() ?? path;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
