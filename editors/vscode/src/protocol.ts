// Code generated from internal/event by go run ./internal/generate. DO NOT EDIT.

export const version = 1;

/** AskKind says what sort of answer an Ask wants. */
export type AskKind = "approval" | "confirm" | "question" | "secret";

/** An Ask is a question for a person. A refusing option always comes first, because some editors pick the first on a stray Enter. */
export interface Ask {
  /** ID stays the same when an open question is asked again. */
  id: string;
  kind: AskKind;
  prompt: string;
  options: Option[];
  multiple: boolean;
  /** Item is the id of the tool call that asks. */
  item?: string;
  /** Command is the shell command to approve. */
  command?: string;
  /** Diff is the change to approve, as a unified diff. */
  diff?: string;
}

/** An Option is one answer on offer. */
export interface Option {
  id: string;
  label: string;
  detail?: string;
}

/** An Answer replies to an Ask. A nil *Answer declines it. */
export interface Answer {
  selected: string[];
  text?: string;
}

/** Code tells programs why a request was refused. */
export type Code = "usage" | "unknown_command" | "busy" | "conflict" | "not_found" | "unattended" | "declined" | "locked" | "damaged" | "settings" | "no_model" | "too_large" | "failed";

/** An Error is a refusal with a message for people and a code for programs. */
export interface Error {
  code: Code;
}

/** Kind says what an Item is. */
export type Kind = "user" | "assistant" | "reasoning" | "tool" | "shell" | "notice" | "plan" | "compaction";

/** Status says how far an item, a side question or a turn has got. */
export type Status = "running" | "done" | "error" | "cancelled";

/** An Item is one entry of a transcript. It is sent whole when it starts, when a field other than its text changes, and when it ends; the newest replaces the one with the same id. */
export interface Item {
  id: string;
  kind: Kind;
  status: Status;
  /** Text is Markdown for the assistant and its reasoning, and plain otherwise. */
  text: string;
  /** Title is the one-line heading of a tool call, a shell command or a plan. */
  title?: string;
  tool?: Tool;
  /** Parent is the id of the call whose subagent made this item. */
  parent?: string;
  plan?: Step[];
  /** Excluded marks what the model never sees, such as the output of `!!`. */
  excluded?: boolean;
}

/** Tool describes the call that a tool item stands for. */
export interface Tool {
  name: string;
  /** Input is the call's arguments, as a JSON object. */
  input: unknown;
  locations?: Location[];
  /** Diff is what the call changes, as a unified diff. */
  diff?: string;
}

/** A Location is a place in a file. */
export interface Location {
  /** Path is absolute. */
  path: string;
  /** Line counts from 1. */
  line?: number;
}

/** StepStatus says how far a step of the plan has got. */
export type StepStatus = "pending" | "active" | "done";

/** A Step is one entry of the agent's task list. */
export interface Step {
  text: string;
  status: StepStatus;
}

/** A Delta is text to append to a running item. */
export interface Delta {
  item: string;
  text: string;
}

/** Btw is a piece of the answer to a side question. */
export interface Btw {
  status: Status;
  /** Text is to be appended. With the status "error" it is the cause. */
  text: string;
  /** Question is set on an answer's first piece: discard what was shown before. */
  question?: string;
}

/** Returned is text that was sent but never reached the model. It belongs in the composer, ahead of whatever is typed there. */
export interface Returned {
  text: string;
}

/** An Image is a picture for the model to look at. */
export interface Image {
  mime: string;
  data: string;
}

/** An Event is one thing that happened in a session. Exactly one of the fields after Seq is set. */
export interface Event {
  session: string;
  seq: number;
  item?: Item;
  delta?: Delta;
  btw?: Btw;
  state?: State;
  returned?: Returned;
  /** Ask is a question that waits for an answer. */
  ask?: Ask;
  /** Withdrawn is the id of a question that no longer needs one. */
  withdrawn?: string;
}

/** A Feed carries the events of any number of sessions to one client, in order. Pushing never blocks: while the client is behind, text joins the delta before it, and past a backlog the client is told to open its sessions again. */
export interface Feed {
}

/** A Result is what a line or a command returns. */
export interface Result {
  /** Session is the session that the client shows from now on. It differs from the one asked after /new, /clear, /resume and /rewind. */
  session: string;
  /** Text is plain text for any client, to be shown as a notice unless empty. */
  text: string;
  data?: Data;
}

/** Data is what a rich client draws in place of a result's text. A client acts on the fields that are present and never on the command's name. */
export interface Data {
  /** Copy is text for the clipboard. */
  copy?: string;
  /** Compose is text to put in the composer. */
  compose?: string;
  page?: Page;
  /** Document is the absolute path of a file to open in the editor. */
  document?: string;
  context?: Context;
  /** Changes is present, though it may be empty, in the results of /diff, /keep and /revert. */
  changes?: Change[];
  theme?: Theme;
  /** Value is the result for programs, such as the records of /memory list. */
  value?: unknown;
}

/** A Page is a list of rows: a picker, or a page of the inspector. */
export interface Page {
  /** Name is stable, such as "sessions", "memory" or "jobs". */
  name: string;
  title: string;
  /** Pick is true if the point is to choose one row, and false if it is to read. */
  pick: boolean;
  rows: Row[];
  /** Tabs lead to the inspector's pages, this one among them. */
  tabs?: Action[];
}

/** A Row is one line of a Page. */
export interface Row {
  label: string;
  detail?: string;
  current?: boolean;
  /** Actions are what can be done with the row. Choosing it runs the first. */
  actions?: Action[];
}

/** An Action is a line that a client sends to radian.input on the user's behalf. */
export interface Action {
  label: string;
  line: string;
  /** Edit is true if the user finishes the line before it is sent. */
  edit?: boolean;
}

/** Context is the estimated size of the next request, in tokens. */
export interface Context {
  window: number;
  total: number;
  categories: Category[];
  /** Reported is the size of the last request as the provider counted it. */
  reported: number;
  messages: number;
  compactions: number;
  /** Files describes each context file, for `/context all`. */
  files?: string[];
}

/** A Category is one share of a Context. */
export interface Category {
  name: string;
  tokens: number;
}

/** A Change is what the agent did to one file. */
export interface Change {
  /** Path is absolute. */
  path: string;
  /** Base is the file's text with every hunk reverted. */
  base: string;
  hunks: Hunk[];
}

/** A Hunk is one run of changed lines, which /keep and /revert take by id. */
export interface Hunk {
  id: string;
  /** Line is where the added lines start in the file as it is now, from 1. */
  line: number;
  added: string[];
  removed: string[];
}

/** A Theme colours our own panels. Its roles are user, assistant, reasoning, tool, notice, error, added, removed, accent, muted and background. A role that is absent follows the editor, and so does a theme with no name. */
export interface Theme {
  name: string;
  roles: Record<string, Style>;
}

/** A Style is how one role is drawn. Colours are #rrggbb. */
export interface Style {
  fg?: string;
  bg?: string;
  bold?: boolean;
  italic?: boolean;
}

/** Activity says what a session is doing. */
export type Activity = "idle" | "running" | "waiting";

/** State is what a footer or a status line shows of a session. */
export interface State {
  status: Activity;
  /** Turns counts the turns that have ended. */
  turns: number;
  /** Outcome is how the last turn ended. */
  outcome?: Status;
  /** Queued counts the messages that wait for a turn of their own. */
  queued: number;
  /** Model is provider/model, or empty while none is configured. */
  model: string;
  /** Current is true for the session that its folder's lines go to. */
  current: boolean;
  /** Folder is the absolute path of the session's workspace folder. */
  folder: string;
  title: string;
  /** Turn is the id of the running turn, for a cancel that must not hit the next. */
  turn?: string;
  /** Pending holds the steers and queued messages that the model has yet to get. */
  pending?: string[];
  thinking?: string;
  auto: boolean;
  /** Planning is true in the read-only mode of /plan. */
  planning: boolean;
  /** Access is the tier: "workspace" or "full". */
  access: string;
  /** Tokens is the estimated size of the next request, and Window its limit. Both are 0 until the first turn. */
  tokens: number;
  window: number;
  /** Cost is what the session has spent, in US dollars. */
  cost: number;
  /** Usage is the short form of /usage. */
  usage?: string;
  goal?: Goal;
  /** Jobs counts the background commands that run. */
  jobs: number;
  /** Changes rises whenever the hunks that `/diff pending` lists may differ. */
  changes: number;
  /** Side lists what runs beside or between turns: "btw", "shell", "compact". Each is a word that radian.cancel takes. */
  side?: string[];
  /** Stale is true if the client read so slowly that events were dropped. It must open the session again. */
  stale?: boolean;
}

/** Goal describes the goal or the loop that keeps a session working. */
export interface Goal {
  /** Kind is "goal" or "loop". */
  kind: string;
  text: string;
  /** Status is "active", "paused", "waiting", "armed", "stopped" or "done". */
  status: string;
  /** Note is the model's last word on its progress. */
  note?: string;
  /** Budget is use against each cap, such as "3/30 turns, 4m/2h". */
  budget: string;
}

/** A Target names a session. With no session it is the folder's current one, and with no folder, the first. */
export interface Target {
  session?: string;
  /** Folder is a URI. */
  folder?: string;
}

/** CommandParams is the argument of the command radian.<name>. */
export interface CommandParams extends Target {
  /** Args is the rest of the line, as typed. */
  args?: string;
}

/** InputParams is the argument of the command radian.input. */
export interface InputParams extends Target {
  /** Text is one line as typed in a composer. */
  text: string;
  attachments?: Attachment[];
}

/** An Attachment goes with a message: a file, some of its lines, or an image. */
export interface Attachment {
  uri?: string;
  /** StartLine and EndLine count from 1 and are inclusive. */
  startLine?: number;
  endLine?: number;
  /** Text, if set, is attached in place of the file's own lines. */
  text?: string;
  image?: Image;
}

/** Stamp heads every notification. */
export interface Stamp {
  session: string;
  /** Seq rises for as long as the server runs. */
  seq: number;
}

/** ItemParams carries radian/item. */
export interface ItemParams extends Stamp {
  item: Item;
}

/** DeltaParams carries radian/delta. */
export interface DeltaParams extends Stamp, Delta {
}

/** BtwParams carries radian/btw. */
export interface BtwParams extends Stamp, Btw {
}

/** StateParams carries radian/state. */
export interface StateParams extends Stamp {
  state: State;
}

/** ReturnedParams carries radian/returned. */
export interface ReturnedParams extends Stamp, Returned {
}

/** WithdrawnParams carries radian/withdrawn, which goes with the $/cancelRequest of a radian/ask, for clients that never see a request's id. */
export interface WithdrawnParams extends Stamp {
  /** ID is the question's. */
  id: string;
}

/** OpenParams names the session to open. */
export interface OpenParams extends Target {
  /** Fresh starts an empty session beside the others, and makes it current. */
  fresh?: boolean;
}

/** Opened is a session as it stood at Seq. A notification can overtake it on the wire, so a client holds them while it opens, then applies those with a higher seq. */
export interface Opened extends Stamp, History {
  state: State;
  /** Draft is unsent text. It comes back once. */
  draft: string;
  /** Inputs holds the session's newest messages as typed, oldest first. */
  inputs: string[];
  theme?: Theme;
}

/** HistoryParams asks for the page of items that a cursor names. */
export interface HistoryParams extends Target {
  cursor: string;
}

/** History is a page of the transcript, oldest item first. */
export interface History {
  items: Item[];
  /** Older is the cursor of the page before, if there is one. */
  older?: string;
}

/** TextParams carries a composer's text: all of it for radian/draft, and up to the cursor for radian/complete. */
export interface TextParams extends Target {
  text: string;
}

/** A Completion offers replacements for the text from Start to the cursor. */
export interface Completion {
  /** Start counts UTF-16 units. */
  start: number;
  items: Candidate[];
}

/** A Candidate is one offer of a Completion. */
export interface Candidate {
  label: string;
  insert: string;
  detail?: string;
}

/** AskParams carries radian/ask. */
export interface AskParams extends Ask {
  session: string;
}

/** DocumentParams names one version of an open document. */
export interface DocumentParams {
  session: string;
  uri: string;
  version: number;
}

/** A Diagnostic is what another language server reports, in LSP's shape. */
export interface Diagnostic {
  range: Range;
  /** Severity is 1 for an error, 2 for a warning, 3 and 4 for less. */
  severity?: number;
  source?: string;
  message: string;
}

/** A Range runs from Start up to End. */
export interface Range {
  start: Position;
  end: Position;
}

/** A Position counts lines and UTF-16 units from 0. */
export interface Position {
  line: number;
  character: number;
}

/** Notifications to the client. */
export interface NotificationsToClient {
  "radian/item": ItemParams;
  "radian/delta": DeltaParams;
  "radian/btw": BtwParams;
  "radian/state": StateParams;
  "radian/returned": ReturnedParams;
  "radian/withdrawn": WithdrawnParams;
}

/** Requests to the server. */
export interface RequestsToServer {
  "radian/open": { params: OpenParams; result: Opened };
  "radian/history": { params: HistoryParams; result: History };
  "radian/draft": { params: TextParams; result: null };
  "radian/close": { params: Target; result: null };
  "radian/complete": { params: TextParams; result: Completion };
}

/** Requests to the client. */
export interface RequestsToClient {
  "radian/ask": { params: AskParams; result: Answer | null };
  "radian/save": { params: DocumentParams; result: true | null };
  "radian/diagnostics": { params: DocumentParams; result: Diagnostic[] | null };
}
