// Wires the parts together. Nothing here starts the server: the first request does.
import * as path from "node:path";
import * as vscode from "vscode";
import { Asks } from "./asks";
import type { Host } from "./bridge";
import { Chat } from "./chat";
import { serveDocuments } from "./documents";
import { editorActions, offerSelection, selection } from "./editor";
import { Pages } from "./pages";
import { Panel } from "./panel";
import type * as wire from "./protocol";
import { Review } from "./review";
import { Server } from "./server";
import { atWork, Sessions } from "./sessions";
import { launchSettings } from "./settings";
import { statusItem } from "./status";

class Radian {
  private readonly server: Server;
  private readonly panel: Panel;
  private readonly sessions: Sessions;
  private readonly asks: Asks;
  private readonly chat: Chat;
  private readonly review: Review;
  private readonly pages: Pages;
  private restarting = Promise.resolve();

  constructor({ extension, workspaceState, subscriptions }: vscode.ExtensionContext) {
    const server = (this.server = new Server(extension));
    const panel = (this.panel = new Panel(extension.extensionUri));
    const sessions = (this.sessions = new Sessions(server, workspaceState, panel.draw));
    const chat = (this.chat = new Chat(server, sessions, panel, {
      page: (page) => this.pages.show(page),
      changes: (changes) => this.review.list(changes),
    }));
    this.asks = new Asks(server, sessions, panel);
    this.review = new Review(chat, sessions, panel);
    this.pages = new Pages(chat, sessions);
    subscriptions.push(
      serveDocuments(server),
      server.log,
      panel.serve(this.host()),
      statusItem(sessions),
      ...this.review.register(),
      ...this.pages.register(),
      ...editorActions(chat, panel),
      ...this.commands(extension),
      ...this.watch(),
    );
  }

  async stop(): Promise<void> {
    await this.sessions.saveDrafts();
    await this.server.stop();
  }

  private host(): Host {
    const { server, panel, sessions, chat, review } = this;
    const session = async (): Promise<string> => (await sessions.current()).session;
    const uri = (file: string): vscode.Uri => vscode.Uri.file(path.resolve(sessions.shown?.state.folder ?? "", file));
    return {
      ready: () => this.redraw(),
      send: (text, attachments) => chat.send(text, { attachments }),
      cancel: (what) => chat.cancel(what),
      complete: async (text) => server.request("radian/complete", { session: await session(), text }),
      history: async (cursor) => server.request("radian/history", { session: await session(), cursor }),
      draft: sessions.setDraft.bind(sessions),
      answer: this.asks.answer.bind(this.asks),
      show: (id) => sessions.show({ session: id }),
      close: (id, state) => this.close(id, state),
      chooseFolder: () => this.chooseFolder(),
      rewind: (item) => review.rewind(item),
      attachSelection: () => {
        const chip = selection();
        if (chip) panel.draw({ type: "attach", chip });
      },
      copy: async (text) => vscode.env.clipboard.writeText(text),
      isFile: (file) => isFile(uri(file)),
      openFile: ({ path: file, line }) => openFile(uri(file), line),
      openDiff: (file) => review.open(file),
      settle: (verdict, file) => review.settle(verdict, file),
      remedy: async (kind) =>
        kind === "restart" ? this.restart() : vscode.commands.executeCommand("vscode.openFolder"),
    };
  }

  private commands(extension: vscode.Extension<unknown>): vscode.Disposable[] {
    const commands: Record<string, () => unknown> = {
      "radian.chat.focus": () => this.panel.focus(),
      "radian.chat.new": () => this.newSession(),
      "radian.chat.folder": () => this.chooseFolder(),
      "radian.chat.cancel": () => this.chat.cancel("turn"),
      "radian.server.restart": () => this.restart(),
    };
    // The build adds an entry, with the line to run, for each of the server's commands.
    const { contributes } = extension.packageJSON as {
      contributes: { commands: { command: string; action?: wire.Action }[] };
    };
    for (const { command, action } of contributes.commands) {
      if (action) commands[command] = () => this.chat.act(action);
    }
    return Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run));
  }

  private watch(): vscode.Disposable[] {
    const { server, panel } = this;
    return [
      server.onLost(async ({ again }) => {
        this.asks.clear();
        if (again) {
          await this.redraw();
          panel.draw({ type: "notice", text: "The server stopped and was started again." });
        } else {
          panel.draw({
            type: "unavailable",
            reason: "The server keeps stopping. The Radian output channel has its log.",
            remedy: "restart",
          });
        }
      }),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (!server.started) return;
        if (launchSettings.some((key) => change.affectsConfiguration(key))) await this.offerRestart();
        else if (change.affectsConfiguration("radian")) await server.settingsChanged();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => server.started && this.offerRestart()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => server.started && this.sessions.reopen()),
    ];
  }

  private async redraw(): Promise<void> {
    offerSelection(this.panel);
    await this.sessions.reopen();
    if (this.sessions.shown) await this.review.refresh();
  }

  /** One at a time, so that no two servers contend for a session. */
  private restart(): Promise<void> {
    return (this.restarting = this.restarting.then(async () => {
      await this.stop();
      this.asks.clear();
      await this.redraw();
    }));
  }

  /** Restarts at once, unless that would interrupt the agent. */
  private async offerRestart(): Promise<void> {
    const question = "Radian must restart for this change, which stops the work in progress.";
    if (!this.sessions.atWork || (await vscode.window.showWarningMessage(question, "Restart Now")))
      await this.restart();
  }

  private async newSession(): Promise<void> {
    await this.panel.focus();
    const { state } = await this.sessions.current();
    await this.sessions.show({ folder: vscode.Uri.file(state.folder).toString(), fresh: true });
  }

  private async close(session: string, state: wire.State): Promise<void> {
    const question = "This session is still at work. Stop it and close it?";
    if (atWork(state) && !(await vscode.window.showWarningMessage(question, { modal: true }, "Close"))) return;
    await this.sessions.close(session);
  }

  private async chooseFolder(): Promise<void> {
    const folder = await vscode.window.showWorkspaceFolderPick({ placeHolder: "The folder for Radian to work in" });
    if (!folder) return;
    await this.panel.focus();
    await this.sessions.show({ folder: folder.uri.toString() });
  }
}

async function isFile(uri: vscode.Uri): Promise<boolean> {
  // Looking at a Windows network path would connect to a host that the model chose.
  if (uri.authority) return false;
  return vscode.workspace.fs.stat(uri).then(
    ({ type }) => (type & vscode.FileType.File) !== 0,
    () => false,
  );
}

async function openFile(uri: vscode.Uri, line?: number): Promise<void> {
  if (!(await isFile(uri))) throw new Error(`There is no file ${uri.fsPath}.`);
  await vscode.commands.executeCommand(
    "vscode.open",
    uri,
    line ? { selection: new vscode.Range(line - 1, 0, line - 1, 0) } : {},
  );
}

let radian: Radian | undefined;

export function activate(context: vscode.ExtensionContext): void {
  radian = new Radian(context);
}

export async function deactivate(): Promise<void> {
  await radian?.stop();
}
