// How the status bar and the chat write a session's numbers.
import type { State } from "./protocol";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function tokens(count: number): string {
  return compact.format(count);
}

/** How full the context window is, or nothing before the first turn. */
export function contextUse({ tokens: used, window }: State): string {
  return window > 0 ? `${Math.ceil((100 * used) / window)}%` : "";
}

export function cost({ cost: dollars }: State): string {
  if (dollars === 0) return "";
  return dollars < 0.01 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

/** The model without its provider. */
export function modelName({ model }: State): string {
  return model.slice(model.indexOf("/") + 1);
}
