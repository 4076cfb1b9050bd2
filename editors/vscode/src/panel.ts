// The chat's webview, seen from the extension: its page, its policy and its messages.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Call, Host, Reply, Update } from "./bridge";
import { messageOf } from "./server";

const viewId = "radian.view.chat";

export class Panel {
  private view: vscode.WebviewView | undefined;
  private listening = false;
  private readonly loaded = new vscode.EventEmitter<void>();
  private readonly visibility = new vscode.EventEmitter<void>();
  readonly onVisibility = this.visibility.event;

  constructor(private readonly root: vscode.Uri) {}

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  serve(host: Host): vscode.Disposable {
    const resolveWebviewView = (view: vscode.WebviewView): void => {
      const assets = vscode.Uri.joinPath(this.root, "dist");
      this.view = view;
      view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
      view.webview.html = page(view.webview, assets);
      view.webview.onDidReceiveMessage((call: Call) => this.answer(host, call));
      view.onDidChangeVisibility(() => {
        this.visibility.fire();
      });
      view.onDidDispose(() => {
        this.view = undefined;
        this.listening = false;
      });
    };
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    return vscode.window.registerWebviewViewProvider(viewId, { resolveWebviewView }, options);
  }

  /** Draws nothing until the page has loaded; it then asks for everything afresh. */
  readonly draw = (update: Update): void => {
    if (this.listening) void this.view?.webview.postMessage(update);
  };

  /** Shows the chat, and resolves once it can be drawn on. */
  async reveal(): Promise<void> {
    if (this.listening) return this.view?.show(true);
    const loaded = new Promise((resolve) => this.loaded.event(resolve));
    await vscode.commands.executeCommand(`${viewId}.focus`, { preserveFocus: true });
    await loaded;
  }

  async focus(): Promise<void> {
    await this.reveal();
    this.view?.show(false);
    this.draw({ type: "focus" });
  }

  badge(questions: number): void {
    if (!this.view || (this.view.badge?.value ?? 0) === questions) return;
    this.view.badge = { value: questions, tooltip: "Waiting for your answer" };
  }

  private async answer(host: Host, { id, method, args }: Call): Promise<void> {
    const reply: Reply = { type: "reply", id };
    if (method === "ready") this.listening = true;
    try {
      reply.result = await (host[method] as (...args: unknown[]) => unknown)(...args);
    } catch (error) {
      reply.error = messageOf(error);
    }
    if (method === "ready") this.loaded.fire();
    await this.view?.webview.postMessage(reply);
  }
}

/** The policy admits our own script, styles, inline images, and nothing else. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Radian chat</title>
    <link rel="stylesheet" href="${asset("webview.css")}">
  </head>
  <body><script nonce="${nonce}" src="${asset("webview.js")}"></script></body>
</html>`;
}
