// Sends lines and draws their results. It acts on the fields of a result and
// never on the name of a command.
import * as vscode from "vscode";
import type { Panel } from "./panel";
import type * as wire from "./protocol";
import { codeOf, messageOf, type Server } from "./server";
import type { Sessions } from "./sessions";
import type { ChangedFile } from "./bridge";

/** The parts of the editor that draw what the chat itself cannot. */
export interface Surfaces {
  page(page: wire.Page): Promise<void>;
  changes(changes: wire.Change[]): ChangedFile[];
}

export class Chat {
  private readonly ran = new vscode.EventEmitter<wire.Result>();
  /** Fires after a line of the user's, which may have changed what a view lists. */
  readonly onRan = this.ran.event;

  constructor(
    private readonly server: Server,
    private readonly sessions: Sessions,
    private readonly panel: Panel,
    private readonly surfaces: Surfaces,
  ) {}

  /** Runs a line for a view's own use, and draws nothing. */
  async read(text: string): Promise<wire.Result> {
    const { session } = await this.sessions.current();
    return this.server.execute("radian.input", { session, text });
  }

  /**
   * Runs a line as the user's own, and says whether it was taken. If it leads to
   * another session, that one replaces the shown one unless `beside` is set.
   */
  async send(
    text: string,
    { attachments, beside }: { attachments?: wire.Attachment[]; beside?: boolean } = {},
  ): Promise<boolean> {
    try {
      const { session } = await this.sessions.current();
      const result = await this.server.execute("radian.input", { session, text, attachments });
      if (result.session && result.session !== session) {
        await (beside
          ? this.sessions.show({ session: result.session })
          : this.sessions.follow(session, result.session));
      }
      await this.present(result);
      this.ran.fire(result);
      return true;
    } catch (error) {
      const declined = codeOf(error) === "declined";
      this.panel.draw({ type: "notice", text: messageOf(error), failed: !declined });
      return declined;
    }
  }

  /** Runs an action from outside the chat, which comes into view to show the outcome. */
  async act({ line, edit }: Pick<wire.Action, "line" | "edit">, options?: Parameters<Chat["send"]>[1]): Promise<void> {
    await this.panel.reveal();
    if (edit) await this.compose(line);
    else await this.send(line, options);
  }

  async cancel(what: string): Promise<void> {
    const { session, state } = await this.sessions.current();
    const args = what === "turn" && state.turn ? `turn ${state.turn}` : what;
    await this.server.execute("radian.cancel", { session, args });
  }

  private async compose(text: string): Promise<void> {
    this.panel.draw({ type: "compose", text });
    await this.panel.focus();
  }

  private async present({ text, data = {} }: wire.Result): Promise<void> {
    const files = data.changes && this.surfaces.changes(data.changes);
    if (data.copy) await vscode.env.clipboard.writeText(data.copy);
    const notice = data.copy ? "Copied." : text;
    if (notice && !data.page?.rows.length)
      this.panel.draw({ type: "notice", text: notice, context: data.context, files });
    if (data.theme) this.panel.draw({ type: "theme", theme: data.theme });

    if (data.compose) await this.compose(data.compose);
    if (data.document) await vscode.window.showTextDocument(vscode.Uri.file(data.document), { preview: false });
    if (data.page) await this.surfaces.page(data.page);
  }
}

/** One argument of a command line, whatever it holds. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
