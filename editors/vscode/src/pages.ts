// Draws the server's pages with VS Code's own widgets: a quick pick for a page
// to choose from, and a tree for a page to read.
import * as vscode from "vscode";
import type { Chat } from "./chat";
import type * as wire from "./protocol";
import { messageOf } from "./server";
import type { Sessions } from "./sessions";

/** A row, or one of the inspector's tabs, whose children are its page's rows. */
type Node = { row: wire.Row } | { tab: wire.Action };

/** Actions with these labels have a button on their row. package.json gives each its icon. */
const buttons = ["edit", "confirm", "archive", "restore", "forget"];

const settleMs = 200;

class PageView implements vscode.TreeDataProvider<Node> {
  readonly view: vscode.TreeView<Node>;
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  /** A page that a line of the user's returned. It is shown in place of the view's own. */
  private given: wire.Page | undefined;
  /** The tab that a line last asked for, and how many have. */
  private asked: { line: string | undefined; times: number } = { line: undefined, times: 0 };
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly name: string,
    private readonly line: string,
    private readonly chat: Chat,
  ) {
    this.view = vscode.window.createTreeView(`radian.view.${name}`, { treeDataProvider: this });
  }

  /** VS Code asks for the rows again only while the view is visible. */
  refresh(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.changed.fire(undefined);
    }, settleMs);
  }

  reset(): void {
    this.given = undefined;
    this.refresh();
  }

  async show(page: wire.Page): Promise<void> {
    const tab = page.tabs?.find(({ label }) => [page.name, page.title.toLowerCase()].includes(label.toLowerCase()));
    this.given = tab ? undefined : page;
    this.asked = { line: tab?.line, times: this.asked.times + 1 };
    this.changed.fire(undefined);
    await vscode.commands.executeCommand(`radian.view.${this.name}.focus`, { preserveFocus: true });
  }

  async getChildren(node?: Node): Promise<Node[]> {
    if (node && "row" in node) return [];
    try {
      const result = !node && this.given ? undefined : await this.chat.read(node?.tab.line ?? this.line);
      const page = result ? result.data?.page : this.given;
      if (!node) this.view.description = this.given?.title;
      if (!node && page?.tabs?.length) return page.tabs.map((tab) => ({ tab }));
      const rows = page?.rows.length ? page.rows : [{ label: "", detail: result?.text ?? "Nothing found." }];
      return rows.map((row) => ({ row }));
    } catch (error) {
      return [{ row: { label: "", detail: messageOf(error) } }];
    }
  }

  getTreeItem(node: Node): vscode.TreeItem {
    if ("tab" in node) {
      // A new id makes VS Code take this state. Revealing the tab instead fails if a refresh is under way.
      const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
      const item = new vscode.TreeItem(node.tab.label, node.tab.line === this.asked.line ? Expanded : Collapsed);
      item.id = `${node.tab.line} ${String(this.asked.times)}`;
      return item;
    }
    const { label, detail, current, actions = [] } = node.row;
    const item = new vscode.TreeItem(label);
    item.description = detail;
    item.tooltip = [label, detail].filter(Boolean).join("\n");
    item.contextValue = actions.map((action) => `[${action.label.toLowerCase()}]`).join("");
    if (current) item.iconPath = new vscode.ThemeIcon("check");
    if (actions.length > 0) item.command = { title: "Choose", command: "radian.row.choose", arguments: [node] };
    return item;
  }
}

export class Pages {
  private readonly views: Record<"sessions" | "memory" | "inspector", PageView>;

  constructor(
    private readonly chat: Chat,
    private readonly sessions: Sessions,
  ) {
    this.views = {
      sessions: new PageView("sessions", "/sessions", chat),
      memory: new PageView("memory", "/memory list --all", chat),
      inspector: new PageView("inspector", "/panel", chat),
    };
  }

  register(): vscode.Disposable[] {
    const views = Object.values(this.views);
    const reset = (): void => {
      for (const view of views) view.reset();
    };
    // VS Code passes no row if the view was refreshed under the click.
    const onRow = (name: string, run: (row: wire.Row) => Promise<void>): vscode.Disposable =>
      vscode.commands.registerCommand(`radian.row.${name}`, (node?: { row: wire.Row }) => node && run(node.row));
    let seen = "";
    return [
      ...views.map(({ view }) => view),
      this.chat.onRan((result) => {
        if (!result.data?.page) reset();
      }),
      this.sessions.onChange(() => {
        const { session, state } = this.sessions.shown ?? {};
        const now = JSON.stringify([session, state?.turns, state?.jobs, state?.title]);
        if (now !== seen) for (const view of views) view.refresh();
        seen = now;
      }),
      vscode.commands.registerCommand("radian.views.refresh", reset),
      onRow("choose", (row) => this.run(row.actions?.find(({ edit }) => !edit))),
      onRow("more", (row) => this.offer(row)),
      ...buttons.map((name) =>
        onRow(name, (row) => this.run(row.actions?.find(({ label }) => label.toLowerCase() === name))),
      ),
    ];
  }

  async show(page: wire.Page): Promise<void> {
    if (page.pick) void this.pick(page);
    else await this.views[page.name === "sessions" || page.name === "memory" ? page.name : "inspector"].show(page);
  }

  private async pick({ title, rows }: wire.Page): Promise<void> {
    if (rows.length === 0) return;
    const items = rows.map((row) => ({
      label: plain(row.label),
      description: plain(row.detail ?? ""),
      iconPath: new vscode.ThemeIcon(row.current ? "check" : "blank"),
      row,
    }));

    const chosen = await vscode.window.showQuickPick(items, { title, matchOnDescription: true });
    if (!chosen) return;
    if ((chosen.row.actions?.length ?? 0) > 1) await this.offer(chosen.row);
    else await this.run(chosen.row.actions?.[0]);
  }

  private async offer({ label, actions = [] }: wire.Row): Promise<void> {
    const items = actions.map((action) => ({ label: plain(action.label), action }));
    await this.run((await vscode.window.showQuickPick(items, { title: label }))?.action);
  }

  private async run(action: wire.Action | undefined): Promise<void> {
    if (action) await this.chat.act(action, { beside: true });
  }
}

/** Quick picks and the status bar would draw `$(name)` as an icon. */
export function plain(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
