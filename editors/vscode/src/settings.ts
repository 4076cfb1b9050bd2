// Turns VS Code's settings into what the server is started with and told.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/** The settings that the server never sees. A change to one needs a new process. */
export const launchSettings = ["radian.serverPath", "http.proxy", "http.noProxy"];

/** The binary that the user named, else the bundled one, else the one on PATH. */
export function binary(extension: vscode.Extension<unknown>): string {
  // The setting's scope is "machine", so VS Code ignores a workspace's value.
  const named = vscode.workspace.getConfiguration("radian").get("serverPath", "").trim();
  if (named) return named.replace(/^~(?=[/\\])/, () => homedir());
  const name = process.platform === "win32" ? "radian-lsp.exe" : "radian-lsp";
  const bundled = path.join(extension.extensionPath, "server", name);
  return existsSync(bundled) ? bundled : name;
}

/** VS Code's own environment, with its proxy settings as the usual variables. */
export function environment(): NodeJS.ProcessEnv {
  const http = vscode.workspace.getConfiguration("http");
  const proxy = http.get<string>("proxy", "");
  const noProxy = http.get<string[]>("noProxy", []).join(",");
  return {
    ...process.env,
    ...(proxy && { HTTP_PROXY: proxy, HTTPS_PROXY: proxy }),
    ...(noProxy && { NO_PROXY: noProxy }),
  };
}

interface Manifest {
  contributes: { configuration: { properties: Record<string, unknown> } };
}

/**
 * A folder's `radian` section, in the shape of config.toml. It holds only what somebody
 * set, because a default of VS Code's would override the user's own file.
 */
export function section(extension: vscode.Extension<unknown>, folder?: string): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration(undefined, folder ? vscode.Uri.parse(folder) : undefined);
  const root: Record<string, unknown> = {};
  for (const key of Object.keys((extension.packageJSON as Manifest).contributes.configuration.properties)) {
    const found = settings.inspect(key);
    const value = found?.workspaceFolderValue ?? found?.workspaceValue ?? found?.globalValue;
    if (value === undefined || value === "" || launchSettings.includes(key)) continue;
    const tables = key.split(".").slice(1, -1);
    const table = tables.reduce((outer, name) => (outer[name] ??= {}) as Record<string, unknown>, root);
    table[key.slice(key.lastIndexOf(".") + 1)] = value;
  }
  return root;
}
