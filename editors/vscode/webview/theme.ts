// Applies /theme. Each role sets custom properties; where one is absent, the
// stylesheet falls back on the editor's colours.
import type { Theme } from "../src/protocol";

export function applyTheme(theme: Theme | undefined): void {
  const { style } = document.body;
  for (const name of [...style]) if (name.startsWith("--role-")) style.removeProperty(name);
  const roles = theme?.name ? theme.roles : {};
  for (const [role, { fg, bg, bold, italic }] of Object.entries(roles)) {
    if (fg) style.setProperty(`--role-${role}`, fg);
    if (bg) style.setProperty(`--role-${role}-bg`, bg);
    if (bold) style.setProperty(`--role-${role}-weight`, "600");
    if (italic) style.setProperty(`--role-${role}-slant`, "italic");
  }
  // A light theme in a dark editor needs light defaults too, for code and for the roles that it leaves out.
  const background = roles.background?.bg;
  if (background) document.body.dataset.scheme = isLight(background) ? "light" : "dark";
  else delete document.body.dataset.scheme;
}

function isLight(colour: string): boolean {
  const channel = (at: number): number => parseInt(colour.slice(at, at + 2), 16);
  return 0.299 * channel(1) + 0.587 * channel(3) + 0.114 * channel(5) > 128;
}
