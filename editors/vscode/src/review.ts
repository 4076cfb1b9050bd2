// Shows the agent's pending changes in VS Code's own diff editor, and turns
// clicks on them into /keep, /revert and /rewind lines.
import * as path from "node:path";
import * as vscode from "vscode";
import type { ChangedFile, Verdict } from "./bridge";
import { type Chat, quote } from "./chat";
import type { Panel } from "./panel";
import type * as wire from "./protocol";
import { messageOf } from "./server";
import type { Sessions } from "./sessions";

const scheme = "radian-base";
const typingPauseMs = 300;
const lensDelayMs = 700;

export class Review implements vscode.CodeLensProvider, vscode.TextDocumentContentProvider {
  /** By the path as VS Code spells it. */
  private pending = new Map<string, wire.Change>();
  /** The left sides of diffs, by URI. */
  private readonly bases = new Map<string, string>();
  private listings = 0;
  private refreshes = 0;
  private seen = "";
  private timer: NodeJS.Timeout | undefined;
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  private readonly baseChanged = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  readonly onDidChange = this.baseChanged.event;

  constructor(
    private readonly chat: Chat,
    private readonly sessions: Sessions,
    private readonly panel: Panel,
  ) {}

  register(): vscode.Disposable[] {
    const verdicts: Verdict[] = ["keep", "revert"];
    return [
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.languages.registerCodeLensProvider({ scheme: "file" }, this),
      this.sessions.onChange(() => {
        const { session, state } = this.sessions.shown ?? {};
        const now = `${session} ${state?.changes}`;
        if (session && now !== this.seen) void this.refresh();
        this.seen = now;
      }),
      // An editor opens with its last lenses, and keeps them if it loses focus before asking for new ones.
      vscode.window.onDidChangeVisibleTextEditors(() => {
        if (this.bases.size > 0) setTimeout(() => this.lensesChanged.fire(), lensDelayMs);
      }),
      // Typing moves the hunks.
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme !== "file" || !this.pending.has(document.uri.fsPath)) return;
        clearTimeout(this.timer);
        this.timer = setTimeout(() => void this.refresh(), typingPauseMs);
      }),
      vscode.commands.registerCommand("radian.review.open", () => this.openAll()),
      ...verdicts.flatMap((verdict) => [
        vscode.commands.registerCommand(`radian.review.${verdict}Hunk`, (id?: unknown) =>
          this.settleOne(verdict, typeof id === "string" ? id : this.hunkAtCursor()?.id),
        ),
        vscode.commands.registerCommand(`radian.review.${verdict}File`, (uri?: vscode.Uri) =>
          this.settleOne(verdict, (uri ?? vscode.window.activeTextEditor?.document.uri)?.fsPath),
        ),
      ]),
    ];
  }

  /** Remembers the changes that a command listed, so that each can be opened later. */
  list(changes: wire.Change[]): ChangedFile[] {
    const listing = String(++this.listings);
    return changes.map((change) => this.file(change, listing));
  }

  async open(file: ChangedFile): Promise<void> {
    const title = `${path.basename(file.path)} (Radian's changes)`;
    await vscode.commands.executeCommand("vscode.diff", vscode.Uri.parse(file.base), vscode.Uri.file(file.path), title);
  }

  async settle(verdict: Verdict, what = "all"): Promise<void> {
    try {
      await this.chat.read(`/${verdict} ${quote(what)}`);
    } catch (error) {
      // A pop-up would render any link in the file's name.
      await this.panel.reveal();
      this.panel.draw({ type: "notice", text: messageOf(error), failed: true });
    }
    await this.refresh();
  }

  async rewind(item: string): Promise<void> {
    const choice = await vscode.window.showQuickPick(
      [
        { label: "Files and conversation", word: "both" },
        { label: "Conversation only", description: "the files stay as they are", word: "conversation" },
        { label: "Files only", description: "the conversation goes on from here", word: "files" },
      ],
      { title: "Rewind to just before this message" },
    );
    if (choice) await this.chat.send(`/rewind ${quote(item)} ${choice.word}`);
  }

  async refresh(): Promise<void> {
    const turn = ++this.refreshes;
    const result = await this.chat.read("/diff pending").catch(() => undefined);
    if (turn !== this.refreshes) return;
    const changes = result?.data?.changes?.filter(({ hunks }) => hunks.length > 0) ?? [];
    const before = this.pending;
    this.pending = new Map(changes.map((change) => [vscode.Uri.file(change.path).fsPath, change]));
    this.panel.draw({ type: "pending", files: changes.map((change) => this.file(change, "pending")) });
    this.lensesChanged.fire();
    await vscode.commands.executeCommand("setContext", "radian.pending", [...this.pending.keys()]);
    await closeDiffs((file) => before.has(file) && !this.pending.has(file));
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.bases.get(uri.toString()) ?? "";
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return (this.pending.get(document.uri.fsPath)?.hunks ?? []).flatMap(({ id, line, added, removed }) => {
      const { range } = document.lineAt(Math.max(0, Math.min(line, document.lineCount) - 1));
      return [
        new vscode.CodeLens(range, { title: "$(check)\u00a0Keep", command: "radian.review.keepHunk", arguments: [id] }),
        new vscode.CodeLens(range, {
          title: "$(discard)\u00a0Revert",
          command: "radian.review.revertHunk",
          arguments: [id],
        }),
        new vscode.CodeLens(range, { title: `+${added.length} −${removed.length}`, command: "" }),
      ];
    });
  }

  private file(change: wire.Change, listing: string): ChangedFile {
    const base = baseUri(change.path, listing);
    this.bases.set(base.toString(), change.base);
    this.baseChanged.fire(base);
    const count = (side: "added" | "removed"): number => change.hunks.reduce((sum, hunk) => sum + hunk[side].length, 0);
    return { path: change.path, added: count("added"), removed: count("removed"), base: base.toString() };
  }

  private async openAll(): Promise<void> {
    await this.refresh();
    const files = [...this.pending.keys()].map((file) => [
      vscode.Uri.file(file),
      baseUri(file, "pending"),
      vscode.Uri.file(file),
    ]);
    if (files.length > 0) await vscode.commands.executeCommand("vscode.changes", "Radian's changes", files);
    else void vscode.window.showInformationMessage("Radian has no changes waiting for review.");
  }

  private async settleOne(verdict: Verdict, what: string | undefined): Promise<void> {
    if (what === undefined) throw new Error("Put the cursor in one of Radian's changes first.");
    await this.settle(verdict, what);
  }

  private hunkAtCursor(): wire.Hunk | undefined {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== "file") return undefined;
    const cursor = editor.selection.active.line + 1;
    const hunks = this.pending.get(editor.document.uri.fsPath)?.hunks;
    return hunks?.find(({ line, added }) => line <= cursor && cursor < line + Math.max(added.length, 1));
  }
}

function baseUri(file: string, listing: string): vscode.Uri {
  return vscode.Uri.file(file).with({ scheme, query: listing });
}

/** A diff with nothing left to review closes, unless that would ask about unsaved text. */
async function closeDiffs(settled: (file: string) => boolean): Promise<void> {
  const done = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input, isDirty }) => {
      const ours = input instanceof vscode.TabInputTextDiff && input.original.scheme === scheme;
      return ours && !isDirty && settled(input.modified.fsPath);
    });
  await vscode.window.tabGroups.close(done, true);
}
