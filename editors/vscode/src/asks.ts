// The server's open questions. A secret goes to VS Code's password box, so that
// it never enters the webview; every other kind is a card.
import * as vscode from "vscode";
import type { Panel } from "./panel";
import type * as wire from "./protocol";
import type { Server } from "./server";
import type { Sessions } from "./sessions";

interface Waiting {
  ask: wire.AskParams;
  /** True once the user has been called to it. */
  called: boolean;
  resolve(answer: wire.Answer | null): void;
}

export class Asks {
  /** One per request. Opening a session asks again, so two can share an id. */
  private readonly waiting = new Set<Waiting>();

  constructor(
    server: Server,
    private readonly sessions: Sessions,
    private readonly panel: Panel,
  ) {
    server.onRequest("radian/ask", (ask, token) =>
      ask.kind === "secret" ? secret(ask, token) : this.card(ask, token),
    );
    sessions.onChange(() => {
      this.draw();
    });
    // VS Code says late that the chat is hidden, so a question can seem to arrive in sight.
    panel.onVisibility(() => {
      this.callIfUnseen();
    });
  }

  answer(session: string, id: string, answer: wire.Answer | null): void {
    for (const entry of this.waiting) {
      if (entry.ask.id === id && entry.ask.session === session) entry.resolve(answer);
    }
  }

  /** Drops the questions of a server that is gone. */
  clear(): void {
    for (const entry of this.waiting) entry.resolve(null);
  }

  private card(ask: wire.AskParams, token: vscode.CancellationToken): Promise<wire.Answer | null> {
    return new Promise((reply) => {
      const entry: Waiting = {
        ask,
        called: [...this.waiting].some((other) => other.ask.id === ask.id && other.ask.session === ask.session),
        resolve: (answer) => {
          this.waiting.delete(entry);
          this.draw();
          reply(answer);
        },
      };
      token.onCancellationRequested(() => {
        entry.resolve(null);
      });
      this.waiting.add(entry);
      this.draw();
      this.callIfUnseen();
    });
  }

  private callIfUnseen(): void {
    for (const entry of this.waiting) {
      if (entry.called || (this.panel.visible && entry.ask.session === this.sessions.shown?.session)) continue;
      entry.called = true;
      void this.call(entry.ask);
    }
  }

  /** A notification renders links, so it holds none of the question's own text. */
  private async call(ask: wire.AskParams): Promise<void> {
    if (!(await vscode.window.showInformationMessage("Radian is waiting for your answer.", "Show"))) return;
    await this.panel.focus();
    if (ask.session !== this.sessions.shown?.session) await this.sessions.show({ session: ask.session });
  }

  private draw(): void {
    const all = [...this.waiting].map(({ ask }) => ask);
    const here = all.filter(({ session }) => session === this.sessions.shown?.session);
    this.panel.draw({ type: "asks", asks: [...new Map(here.map((ask) => [ask.id, ask])).values()] });
    this.panel.badge(new Set(all.map(({ session, id }) => session + id)).size);
  }
}

async function secret(ask: wire.Ask, token: vscode.CancellationToken): Promise<wire.Answer | null> {
  // A prompt renders links and a title does not.
  const text = await vscode.window.showInputBox({ title: ask.prompt, password: true, ignoreFocusOut: true }, token);
  return text === undefined ? null : { selected: [], text };
}
