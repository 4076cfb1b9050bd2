// Draws /context as a bar by category.
import { tokens } from "../src/figures";
import type { Context } from "../src/protocol";
import { h, plural } from "./dom";
import { plainText } from "./items";

const colours = 7;

export function contextChart(
  { window, total, categories, reported, messages, compactions, files }: Context,
  text: string,
): HTMLElement {
  const used = categories.filter((category) => category.tokens > 0);
  const whole = Math.max(window, total, 1);
  const share = (count: number): string => `${((100 * count) / whole).toFixed(1)}%`;
  const summary = `${tokens(total)} of ${tokens(window)} tokens`;
  const segments = used.map(({ name, tokens: count }, index) => {
    const segment = h(`span.series-${index % colours}`, { title: name });
    segment.style.width = share(count);
    return segment;
  });
  const row = (swatch: string, name: string, count: number): HTMLElement =>
    h(
      "li",
      {},
      h(`span.swatch.${swatch}`),
      h("span.title", {}, name),
      h("span", {}, tokens(count)),
      h("span.detail", {}, share(count)),
    );
  const facts = [
    plural(messages, "message"),
    plural(compactions, "compaction"),
    reported > 0 && `${tokens(reported)} reported`,
  ];
  return h(
    "figure.context",
    { "aria-label": "Context" },
    h("header", {}, h("strong", {}, "Context"), h("span.detail", {}, summary)),
    h("div.bar", { role: "img", "aria-label": summary }, ...segments),
    h(
      "ul",
      {},
      ...used.map(({ name, tokens: count }, index) => row(`series-${index % colours}`, name, count)),
      row("free", "free", whole - total),
    ),
    plainText(facts.filter(Boolean).join(" · "), text, files !== undefined),
  );
}
