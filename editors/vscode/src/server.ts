// Owns the server's process and the typed wire to it. It knows nothing of what is drawn.
import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import * as wire from "./protocol";
import { binary, environment, section } from "./settings";

type Asked = wire.RequestsToClient;
type Told = wire.NotificationsToClient;
type Served = wire.RequestsToServer;

const declareRadian: lsp.StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { radian: { version: wire.version } };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

/** A server that dies this often within the period is left alone until asked for. */
const crashLimit = { count: 5, periodMs: 180_000 };

/** The chat reports failures itself, so the library's pop-ups would repeat them. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  readonly log = vscode.window.createOutputChannel("Radian", { log: true });
  private readonly lost = new vscode.EventEmitter<{ again: boolean }>();
  /** Fires when the process dies. If `again`, the next request starts another. */
  readonly onLost = this.lost.event;
  private readonly handlers: ((client: lsp.LanguageClient) => void)[] = [];
  private client: Promise<lsp.LanguageClient> | undefined;
  private crashes: number[] = [];

  constructor(private readonly extension: vscode.Extension<unknown>) {}

  get started(): boolean {
    return this.client !== undefined;
  }

  async request<M extends keyof Served>(method: M, params: Served[M]["params"]): Promise<Served[M]["result"]> {
    return (await this.connect()).sendRequest(method, params);
  }

  async execute(command: "radian.input", argument: wire.InputParams): Promise<wire.Result>;
  async execute(command: "radian.cancel", argument: wire.CommandParams): Promise<wire.Result>;
  async execute(command: string, argument: wire.Target): Promise<wire.Result> {
    return (await this.connect()).sendRequest(lsp.ExecuteCommandRequest.method, { command, arguments: [argument] });
  }

  onNotification<M extends keyof Told>(method: M, handler: (params: Told[M]) => void): void {
    this.handlers.push((client) => client.onNotification(method, handler));
  }

  onRequest<M extends keyof Asked>(
    method: M,
    handler: (params: Asked[M]["params"], token: vscode.CancellationToken) => Promise<Asked[M]["result"]>,
  ): void {
    this.handlers.push((client) => client.onRequest(method, handler));
  }

  /** Has the server ask for each folder's settings again. */
  async settingsChanged(): Promise<void> {
    await (await this.client)?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings: null });
  }

  /** Ends the process. The library kills one that outlasts its deadline (L04). */
  async stop(): Promise<void> {
    const stopping = this.client;
    this.client = undefined;
    this.crashes = [];
    try {
      await (await stopping)?.dispose();
    } catch (error) {
      this.log.warn(`stopping the server: ${messageOf(error)}`);
    }
  }

  private connect(): Promise<lsp.LanguageClient> {
    return (this.client ??= this.start());
  }

  private async start(): Promise<lsp.LanguageClient> {
    const command = binary(this.extension);
    // Outside the workspace, so that no relative name can find a program in it.
    const options = { cwd: homedir(), env: environment() };
    let running = false;
    const client = new QuietClient(
      "radian",
      "Radian",
      { command, args: ["--stdio"], options },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        initializationOptions: { restricted: !vscode.workspace.isTrusted },
        initializationFailedHandler: () => false,
        middleware: {
          workspace: {
            configuration: ({ items }) =>
              items.map((item) => (item.section === "radian" ? section(this.extension, item.scopeUri) : null)),
          },
        },
        errorHandler: {
          error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
          // A new client is made for each process, so that it reads the settings afresh.
          closed: () => {
            if (running) this.crashed();
            return { action: lsp.CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    client.registerFeature(declareRadian);
    client.onNotification(lsp.ShowMessageNotification.type, showWithoutLinks);
    for (const register of this.handlers) register(client);
    try {
      await client.start();
      running = true;
    } catch (error) {
      const advice = "Check the setting radian.serverPath, or see the Radian output channel.";
      throw new Error(`Cannot start ${command}: ${messageOf(error)}\n${advice}`, { cause: error });
    }
    return client;
  }

  private crashed(): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < crashLimit.periodMs), now];
    const again = this.crashes.length < crashLimit.count;
    if (again) this.client = undefined;
    // The old client must first unregister the server's commands, which it does once this returns.
    setTimeout(() => {
      this.lost.fire({ again });
    });
  }
}

/** A pop-up renders `[text](command:…)`, and the server's messages quote files and records. */
function showWithoutLinks({ type, message }: lsp.ShowMessageParams): void {
  const text = message.replaceAll("](", "] (");
  if (type === lsp.MessageType.Error) void vscode.window.showErrorMessage(text);
  else void vscode.window.showInformationMessage(text);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code with which the server refused a request, if it did. */
export function codeOf(error: unknown): wire.Code | undefined {
  return error instanceof lsp.ResponseError ? (error.data as wire.Error | undefined)?.code : undefined;
}
