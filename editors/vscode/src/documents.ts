// What only the editor can do for the server: save a buffer, and say what its
// other language servers think of it.
import * as vscode from "vscode";
import type * as wire from "./protocol";
import type { Server } from "./server";

/** No API says when the other servers have caught up with an edit, so we wait for quiet. */
const diagnosticsWait = { firstMs: 1200, quietMs: 200, mostMs: 2500 };
const reloadWaitMs = 3000;

export function serveDocuments(server: Server): vscode.Disposable {
  /** When each document last changed, until that change has been waited for. */
  const changedAt = new WeakMap<vscode.TextDocument, number>();
  server.onRequest("radian/save", async ({ uri, version }) => {
    const document = find(uri);
    if (document?.version !== version) return null;
    if (document.isDirty) await save(document);
    return document.isDirty ? null : true;
  });
  server.onRequest("radian/diagnostics", async ({ uri }) => {
    const document = find(uri);
    if (!document) return null;
    const recent = Date.now() - (changedAt.get(document) ?? 0) < diagnosticsWait.mostMs;
    changedAt.delete(document);
    if (recent) await diagnosed(document.uri);
    return vscode.languages.getDiagnostics(document.uri).map(toWire);
  });
  return vscode.workspace.onDidChangeTextDocument(({ document }) => changedAt.set(document, Date.now()));
}

/** A formatter would change text that the model has read, and lines that it never touched. */
async function save(document: vscode.TextDocument): Promise<void> {
  if (isActive(document)) return vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  const text = document.getText();
  await document.save();
  // If the user has come to the file meanwhile, the difference may be their typing.
  if (document.getText() === text || document.isDirty || isActive(document)) return;
  // Only the active editor can skip formatters. Any other follows the disk, so the text is put back there.
  const bytes = await vscode.workspace.encode(text, { encoding: document.encoding });
  await Promise.all([reloaded(document), vscode.workspace.fs.writeFile(document.uri, bytes)]);
}

function reloaded(document: vscode.TextDocument): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(limit);
      listener.dispose();
      resolve();
    };
    const limit = setTimeout(finish, reloadWaitMs);
    const listener = vscode.workspace.onDidChangeTextDocument((change) => {
      if (change.document === document && change.contentChanges.length > 0) finish();
    });
  });
}

function isActive(document: vscode.TextDocument): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputText) return input.uri.toString() === document.uri.toString();
  return input instanceof vscode.TabInputTextDiff && input.modified.toString() === document.uri.toString();
}

/** Compares paths, because two spellings of a URI can name one file (L01). */
function find(uri: string): vscode.TextDocument | undefined {
  const { fsPath } = vscode.Uri.parse(uri);
  return vscode.workspace.textDocuments.find((open) => open.uri.scheme === "file" && open.uri.fsPath === fsPath);
}

function diagnosed(uri: vscode.Uri): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(quiet);
      clearTimeout(limit);
      listener.dispose();
      resolve();
    };
    let quiet = setTimeout(finish, diagnosticsWait.firstMs);
    const limit = setTimeout(finish, diagnosticsWait.mostMs);
    const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (!uris.some(({ fsPath }) => fsPath === uri.fsPath)) return;
      clearTimeout(quiet);
      quiet = setTimeout(finish, diagnosticsWait.quietMs);
    });
  });
}

function toWire({ range: { start, end }, severity, source, message }: vscode.Diagnostic): wire.Diagnostic {
  const position = ({ line, character }: vscode.Position): wire.Position => ({ line, character });
  // VS Code counts severities from 0, and LSP from 1.
  return { range: { start: position(start), end: position(end) }, severity: severity + 1, source, message };
}
