// The sessions that this window holds open, and which of them is shown. The
// transcript is not kept here: showing a session opens it again.
import * as vscode from "vscode";
import type { Tab, Update } from "./bridge";
import type * as wire from "./protocol";
import { codeOf, messageOf, type Server } from "./server";

interface Held extends Tab {
  /** Notifications up to this one are already part of what radian/open returned. */
  seq: number;
  draft: string;
  unsaved: boolean;
}

const draftDelayMs = 400;

export class Sessions {
  private readonly held = new Map<string, Held>();
  private shownId: string | undefined;
  /** Opens run one at a time, and lines wait for them. */
  private opening: Promise<unknown> = Promise.resolve();
  /** Set during an open, because a notification can overtake its answer. */
  private early: (() => void)[] | undefined;
  private draftTimer: NodeJS.Timeout | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the shown session, or the state of any, changes. */
  readonly onChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly memento: vscode.Memento,
    private readonly draw: (update: Update) => void,
  ) {
    this.listen("radian/item", (tab, { seq, item }) => {
      if (seq > tab.seq && tab === this.shown) draw({ type: "item", item });
    });
    this.listen("radian/delta", (tab, delta) => {
      if (delta.seq > tab.seq && tab === this.shown) draw({ type: "delta", delta });
    });
    this.listen("radian/btw", (tab, btw) => {
      if (tab === this.shown) draw({ type: "btw", btw });
    });
    this.listen("radian/returned", (tab, { text }) => {
      if (tab === this.shown) draw({ type: "compose", text });
      else this.setDraft(tab.session, [text, tab.draft].filter(Boolean).join("\n"));
    });
    this.listen("radian/state", (tab, { seq, state }) => {
      if (seq <= tab.seq) return;
      tab.state = state;
      this.announce();
      if (state.stale) void this.reopen();
    });
  }

  get shown(): Tab | undefined {
    return this.held.get(this.shownId ?? "");
  }

  get atWork(): boolean {
    return [...this.held.values()].some(({ state }) => atWork(state));
  }

  /** The shown session, once there is one. The first call starts the server. */
  async current(): Promise<Tab> {
    return this.inTurn(async () => this.shown ?? this.restore());
  }

  /** Shows a session beside the others. */
  async show(target: wire.OpenParams): Promise<void> {
    await this.inTurn(() => this.open(target, false));
  }

  /** Shows a session in place of another, which stays open only if it is at work. */
  async follow(from: string, to: string): Promise<void> {
    await this.inTurn(async () => {
      await this.open({ session: to }, from === this.shownId);
      const left = this.held.get(from);
      if (left && !atWork(left.state)) await this.release(from);
    });
  }

  async close(session: string): Promise<void> {
    await this.inTurn(async () => {
      const other = [...this.held.keys()].findLast((id) => id !== session);
      if (other === undefined) return;
      if (session === this.shownId) await this.open({ session: other }, false);
      await this.release(session);
    });
  }

  /** Opens every session again: for a new server, a new webview, or dropped events. */
  async reopen(): Promise<void> {
    await this.inTurn(async () => {
      await this.restore();
      for (const tab of [...this.held.values()]) {
        if (tab !== this.shown) await this.subscribe({ session: tab.session }).catch(() => this.replace(tab));
      }
      this.announce();
    }).catch((error: unknown) => {
      const remedy = vscode.workspace.workspaceFolders?.length ? "restart" : "folder";
      this.draw({ type: "unavailable", reason: messageOf(error), remedy });
    });
  }

  setDraft(session: string, text: string): void {
    const tab = this.held.get(session);
    if (!tab || tab.draft === text) return;
    tab.draft = text;
    tab.unsaved = true;
    this.draftTimer ??= setTimeout(() => void this.saveDrafts(), draftDelayMs);
  }

  async saveDrafts(): Promise<void> {
    clearTimeout(this.draftTimer);
    this.draftTimer = undefined;
    for (const tab of this.held.values()) {
      if (!tab.unsaved) continue;
      tab.unsaved = false;
      await this.server.request("radian/draft", { session: tab.session, text: tab.draft }).catch((error: unknown) => {
        this.server.log.warn(`saving the draft: ${messageOf(error)}`);
      });
    }
  }

  announce(): void {
    const tabs = [...this.held.values()].map(({ session, state }) => ({ session, state }));
    const manyFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
    if (this.shownId) this.draw({ type: "tabs", tabs, shown: this.shownId, manyFolders });
    this.changed.fire();
  }

  /** Opens the session that was shown last, or else the folder's current one. */
  private async restore(): Promise<Tab> {
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (folders.length === 0) throw new Error("Radian works inside a folder, and none is open.");
    const session = this.shownId ?? this.memento.get<string>("session");
    const folder = folders.find(({ uri }) => uri.fsPath === this.shown?.state.folder)?.uri.toString();
    if (session === undefined) return this.open({ folder }, true);
    try {
      return await this.open({ session }, true);
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      this.held.delete(session);
      const tab = await this.open({ folder }, true);
      // A session that never had a message is not stored, and nobody misses it.
      if (codeOf(error) !== "not_found") this.draw({ type: "notice", text: messageOf(error), failed: true });
      return tab;
    }
  }

  /** A session with no message dies with its server, so its draft moves to a new one. */
  private async replace({ session, state, draft }: Held): Promise<void> {
    this.held.delete(session);
    if (!draft) return;
    const folder = vscode.Uri.file(state.folder).toString();
    const tab = await this.subscribe({ folder, fresh: true }).catch(() => undefined);
    if (tab) this.setDraft(tab.session, draft);
  }

  private open(target: wire.OpenParams, continues: boolean): Promise<Tab> {
    return this.subscribe(target, (opened) => {
      this.shownId = opened.session;
      void this.memento.update("session", opened.session);
      this.draw({ type: "opened", opened, continues });
      this.announce();
    });
  }

  private async subscribe(target: wire.OpenParams, present?: (opened: wire.Opened) => void): Promise<Tab> {
    const early: (() => void)[] = (this.early = []);
    try {
      const opened = await this.server.request("radian/open", target);
      const { session, state, seq } = opened;
      const draft = this.held.get(session)?.draft ?? opened.draft;
      const tab = { session, state, seq, draft: "", unsaved: false };
      this.held.set(session, tab);
      // The server hands a draft back once, so it is saved again.
      this.setDraft(session, draft);
      present?.({ ...opened, draft });
      return tab;
    } finally {
      this.early = undefined;
      for (const deliver of early) deliver();
    }
  }

  private async release(session: string): Promise<void> {
    await this.saveDrafts();
    this.held.delete(session);
    this.announce();
    await this.server.request("radian/close", { session }).catch((error: unknown) => {
      // A session that ended with no message has left nothing to close.
      if (codeOf(error) !== "not_found") throw error;
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.opening.then(work);
    this.opening = result.catch(() => undefined);
    return result;
  }

  private listen<M extends keyof wire.NotificationsToClient>(
    method: M,
    handle: (tab: Held, params: wire.NotificationsToClient[M]) => void,
  ): void {
    this.server.onNotification(method, (params) => {
      const deliver = (): void => {
        const tab = this.held.get(params.session);
        if (tab) handle(tab, params);
      };
      if (this.early) this.early.push(deliver);
      else deliver();
    });
  }
}

/** Whether closing the session would stop something. */
export function atWork(state: wire.State): boolean {
  const pursuing = ["active", "waiting"].includes(state.goal?.status ?? "");
  return state.status !== "idle" || state.jobs > 0 || Boolean(state.side?.length) || pursuing;
}
