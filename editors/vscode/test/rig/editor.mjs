// Real VS Code in a real browser, with the packaged extension installed, under a scratch home.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { startModel } from "./model.mjs";
import { descendants, endAll, patienceMs, serve, until, which } from "./processes.mjs";

const repository = fileURLToPath(new URL("../../../..", import.meta.url));

export const missing = ["code-server", "chromium"].filter((name) => !which(name));

const quietEditor = {
  "chat.disableAIFeatures": true,
  "editor.formatOnSave": true,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.enableExperiments": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};

export class Editor {
  root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "radian-")));
  home = path.join(this.root, "home");
  folder = path.join(this.root, "shop");
  /** What the chat's own script threw. */
  errors = [];
  #trusted = false;

  /** `files` are written into the folder before it is opened. */
  async start({ files = {}, settings = {}, view = {} } = {}) {
    for (const folder of [this.home, this.folder]) fs.mkdirSync(folder);
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    this.env = { HOME: this.home, PATH: process.env.PATH, LANG: "C.UTF-8" };
    this.binary = path.resolve(process.env.RADIAN_LSP || path.join(repository, "bin/radian-lsp"));
    this.model = await startModel(this.#built(process.env.RADIAN_SCRIPTED, "internal/scripted/serve"));
    // The proxy is the run's own server, so whatever honours it stays on this machine.
    const proxy = { "http.proxy": new URL(this.model.url).origin, "http.noProxy": ["127.0.0.1", "localhost"] };
    this.write("../data/User/settings.json", JSON.stringify({ ...quietEditor, ...proxy, ...settings }));
    this.settings({});
    this.workspace(["shop"]);
    this.configure();
    await this.#serve();
    await this.#browse(view);
  }

  async stop() {
    await this.browser?.close();
    // Left to shut down in good order, a server would write to the home after it is removed.
    endAll(this.codeServer ? this.servers() : []);
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  #built(named, source) {
    if (named) return path.resolve(named);
    const binary = path.join(this.root, path.basename(source));
    execFileSync("go", ["build", "-o", binary, `./${source}`], { cwd: repository });
    return binary;
  }

  /** Runs the manual's lines, with `code` standing for a command, and with the package in the scratch folder. */
  #install(code) {
    let [, lines] = /^```sh\n(.*?)^```/ms.exec(fs.readFileSync(path.join(repository, "docs/vscode.md"), "utf8"));
    for (const [old, ours] of [
      [" dist", ' "$SCRATCH"/dist'],
      [" bin/radian-lsp", ' "$SERVER"'],
      ["linux-x64", `${process.platform}-${process.arch}`],
      ["\ncode ", '\n"$@" '],
    ]) {
      assert(lines.includes(old), `the manual's lines have no ${JSON.stringify(old)}`);
      lines = lines.replaceAll(old, ours);
    }
    const env = { ...process.env, VERSION: process.env.VERSION || undefined, SCRATCH: this.root, SERVER: this.binary };
    return execFileSync("sh", ["-ec", lines, "sh", ...code], { cwd: repository, env, encoding: "utf8" });
  }

  async #serve() {
    const extensions = path.join(this.root, "extensions");
    const folders = ["--user-data-dir", path.join(this.root, "data"), "--extensions-dir", extensions];
    // code-server may need the Node that was installed beside it.
    const PATH = [path.dirname(which("code-server")), this.env.PATH].join(path.delimiter);
    const env = { ...this.env, PATH, EXTENSIONS_GALLERY: "{}" };
    const variables = Object.entries(env).map((entry) => entry.join("="));
    this.installLog = this.#install(["env", "-i", ...variables, "code-server", ...folders]);
    this.installed = path.join(
      extensions,
      fs.readdirSync(extensions).find((name) => name.startsWith("radian-lsp.")),
    );
    const off = ["telemetry", "update-check", "getting-started-override", "proxy"].map((name) => `--disable-${name}`);
    this.codeServer = await serve(
      "code-server",
      [...folders, "--auth", "none", "--bind-addr", "127.0.0.1:0", ...off],
      env,
    );
  }

  async #browse(view) {
    const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
    this.browser = await chromium.launch({ executablePath: which("chromium"), args, env: this.env });
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await this.browser.newContext({ viewport: { width: 1280, height: 860 }, permissions, ...view });
    context.setDefaultTimeout(patienceMs);
    // The workbench has addresses of its own that it would try; a run talks to loopback alone.
    await context.route(
      (url) => url.protocol.startsWith("http") && url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    this.page = await context.newPage();
    this.page.on("pageerror", (error) => error.stack?.includes("webview.js") && this.errors.push(error));
    this.chat = this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
    this.input = this.chat.getByRole("textbox", { name: "Message Radian" });
    this.status = this.page.locator('[id="radian-lsp.radian.status"]');
    this.quickInput = this.page.locator(".quick-input-widget");
    await this.page.goto(`${this.codeServer.url}?workspace=${path.join(this.root, "shop.code-workspace")}`);
    await this.status.waitFor();
  }

  write(name, text) {
    const file = path.resolve(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    return file;
  }

  read(name) {
    return fs.readFileSync(path.resolve(this.folder, name), "utf8");
  }

  /** Writes a config.toml that selects the scripted model. */
  configure() {
    const provider = `[providers.local]\nprotocol = "chat"\nbaseUrl = "${this.model.url}"\ncontextWindow = 64000\ninputPrice = 3\noutputPrice = 15\n`;
    this.write("../home/.radian/config.toml", `model = "local/scripted"\n${provider}`);
  }

  /** Replaces the machine's settings, which VS Code watches. */
  settings(extra) {
    this.write("../data/Machine/settings.json", JSON.stringify(extra));
  }

  workspace(folders, settings = {}) {
    this.write(
      "../shop.code-workspace",
      JSON.stringify({ folders: folders.map((name) => ({ path: name })), settings }),
    );
  }

  /** Runs the server's command line in the folder. */
  cli(...args) {
    return execFileSync(this.binary, args, { env: this.env, cwd: this.folder, encoding: "utf8" });
  }

  /** The process ids of the servers that this editor runs. */
  servers(from = "") {
    return descendants(this.codeServer.pid, (args) => args.startsWith(from) && args.endsWith("radian-lsp --stdio"));
  }

  /** Runs `action`, and waits until a new server has replaced the old one. */
  async restarting(action) {
    const [old] = this.servers();
    await this.chat
      .locator(".column")
      .evaluate((column) =>
        column.querySelector(".sheets").append(Object.assign(document.createElement("hr"), { id: "old" })),
      );
    await action(old);
    await this.chat.locator("#old").waitFor({ state: "detached" });
    await until(() => this.servers().length === 1 && this.servers()[0] !== old);
  }

  /** Chooses the row of the open quick pick that holds `text`. */
  async pick(text) {
    await this.quickInput.locator(".monaco-list-row", { hasText: text }).first().click();
  }

  async #quickOpen(typed, text) {
    await this.page.locator(".command-center-center").click();
    await this.quickInput.locator("input[type=text]").fill(typed);
    await this.pick(text);
  }

  command(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  async open(name) {
    await this.#quickOpen(path.join(this.folder, name), path.basename(name));
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  async closeEditors() {
    await this.command("View: Close All Editors");
  }

  /** A row of one of the native views. */
  row(text) {
    return this.page.locator(".part.sidebar .monaco-list-row", { hasText: text });
  }

  async toggleView(name) {
    await this.page.getByRole("button", { name: `${name} Section` }).click({ position: { x: 10, y: 10 } });
  }

  async showChat() {
    await this.status.click();
    await this.chat.locator(".fact").first().waitFor();
  }

  /** Trusts the folder in Radian and in VS Code. */
  async trust() {
    if (this.#trusted) return;
    this.cli("trust", "on");
    await this.command("Workspaces: Manage Workspace Trust");
    await this.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.page.getByText("You trust this workspace").waitFor();
    await this.page
      .locator(".monaco-modal-editor-block")
      .getByRole("button", { name: /^Close/ })
      .click();
    this.#trusted = true;
  }

  /** Leaves an empty session in view, in a trusted folder. */
  async fresh() {
    await this.trust();
    await this.showChat();
    const before = await this.session();
    await this.send("/clear");
    await until(async () => (await this.session()) !== before);
    await this.input.fill("");
    return this;
  }

  session() {
    return this.chat.locator("body").getAttribute("data-session");
  }

  async send(line) {
    await this.input.fill(line);
    await this.input.press("Enter");
  }

  /** Waits for text in the transcript. */
  async sees(text) {
    await this.chat.getByRole("log").getByText(text).last().waitFor();
  }

  async idle() {
    await this.chat.locator("body[data-status=idle]").waitFor();
  }

  /** Sends a message and waits for the end of its turn, whose last reply must say something. */
  async turn(line, ...replies) {
    await this.model.script(...replies);
    const answers = this.chat.locator(".assistant:not([hidden]) > .actions");
    const expected = (await answers.count()) + replies.filter(({ say }) => say).length;
    await this.send(line);
    await until(async () => (await answers.count()) >= expected);
    await this.idle();
  }

  async colourTheme(name) {
    this.settings({ "workbench.colorTheme": name });
    await this.chat.locator(`body[data-vscode-theme-id="${name}"]`).waitFor();
  }

  /** Saves a picture of the window where it outlives the run, and returns its path. */
  async evidence() {
    const file = `${this.root}-${Date.now()}.png`;
    await this.page.screenshot({ path: file });
    return file;
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
