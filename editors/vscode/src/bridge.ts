// What the extension and its webview say to each other. Both import this file,
// so it holds types only.
import type * as wire from "./protocol";

/** Something that will go with the next message, and the name of its chip. */
export interface Chip {
  label: string;
  attachment: wire.Attachment;
}

/** One of the sessions that this window holds open. */
export interface Tab {
  session: string;
  state: wire.State;
}

/** A changed file, as a list shows it. */
export interface ChangedFile {
  path: string;
  added: number;
  removed: number;
  /** The URI of the text to compare the file with. */
  base: string;
}

/** What the webview is told to draw. */
export type Update =
  /** With `continues`, the session takes the place of the last, and what is typed stays. */
  | { type: "opened"; opened: wire.Opened; continues: boolean }
  | { type: "unavailable"; reason: string; remedy: "folder" | "restart" }
  | { type: "item"; item: wire.Item }
  | { type: "delta"; delta: wire.Delta }
  | { type: "btw"; btw: wire.Btw }
  | { type: "tabs"; tabs: Tab[]; shown: string; manyFolders: boolean }
  | { type: "asks"; asks: wire.AskParams[] }
  | { type: "notice"; text: string; failed?: boolean; context?: wire.Context; files?: ChangedFile[] }
  | { type: "pending"; files: ChangedFile[] }
  | { type: "compose"; text: string }
  | { type: "attach"; chip: Chip }
  | { type: "selection"; label?: string }
  | { type: "theme"; theme: wire.Theme }
  | { type: "focus" };

/** What the webview may ask for. Calls about a session mean the one shown. */
export interface Host {
  ready(): Promise<void>;
  /** Resolves to false if the line was refused, and so belongs back in the composer. */
  send(text: string, attachments?: wire.Attachment[]): Promise<boolean>;
  cancel(what: string): Promise<void>;
  complete(text: string): Promise<wire.Completion>;
  history(cursor: string): Promise<wire.History>;
  draft(session: string, text: string): void;
  answer(session: string, ask: string, answer: wire.Answer | null): void;
  show(session: string): Promise<void>;
  close(session: string, state: wire.State): Promise<void>;
  chooseFolder(): Promise<void>;
  rewind(item: string): Promise<void>;
  attachSelection(): void;
  copy(text: string): Promise<void>;
  isFile(path: string): Promise<boolean>;
  openFile(place: wire.Location): Promise<void>;
  openDiff(file: ChangedFile): Promise<void>;
  /** With no path, it settles every pending change. */
  settle(verdict: Verdict, path?: string): Promise<void>;
  remedy(kind: "folder" | "restart"): Promise<void>;
}

export type Verdict = "keep" | "revert";

export interface Call {
  id: number;
  method: keyof Host;
  args: unknown[];
}

export interface Reply {
  type: "reply";
  id: number;
  result?: unknown;
  error?: string;
}
