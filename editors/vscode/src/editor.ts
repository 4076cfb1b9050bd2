// The ways from the text editor into the chat: its menu, the light bulb, and the selection.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Chip } from "./bridge";
import type { Chat } from "./chat";
import type { Panel } from "./panel";

const fixCommand = "radian.editor.fix";

export function editorActions(chat: Chat, panel: Panel): vscode.Disposable[] {
  const onSelection = (name: string, run: (chip: Chip) => Promise<void>): vscode.Disposable =>
    vscode.commands.registerCommand(`radian.editor.${name}`, async () => {
      const chip = selection();
      if (chip) await run(chip);
    });
  return [
    onSelection("ask", async (chip) => {
      await panel.focus();
      panel.draw({ type: "attach", chip });
    }),
    onSelection("explain", ({ attachment }) => chat.act({ line: "Explain this code." }, { attachments: [attachment] })),
    onSelection("btw", async ({ label, attachment }) => {
      const question = await vscode.window.showInputBox({
        title: `Side question about ${label}`,
        prompt: "The answer stays out of the conversation.",
      });
      if (question) await chat.act({ line: `/btw ${question}` }, { attachments: [attachment] });
    }),
    vscode.commands.registerCommand(fixCommand, (_uri?: unknown, diagnostic?: unknown) => fix(chat, diagnostic)),
    vscode.languages.registerCodeActionsProvider(
      { scheme: "file" },
      { provideCodeActions: (document, _range, { diagnostics }) => quickFixes(document, diagnostics) },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.window.onDidChangeTextEditorSelection(() => {
      offerSelection(panel);
    }),
    vscode.window.onDidChangeActiveTextEditor(() => {
      offerSelection(panel);
    }),
  ];
}

/** Tells the composer what it could attach. Nothing is sent until the user picks it. */
export function offerSelection(panel: Panel): void {
  const editor = vscode.window.activeTextEditor;
  const offered = editor && !editor.selection.isEmpty;
  panel.draw({ type: "selection", label: offered ? labelOf(editor.document, linesOf(editor.selection)) : undefined });
}

/** The selected lines, or the whole file when nothing is selected. */
export function selection(): Chip | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && chipOf(editor.document, editor.selection.isEmpty ? undefined : linesOf(editor.selection));
}

interface Lines {
  startLine: number;
  endLine: number;
}

function linesOf({ start, end }: vscode.Range): Lines {
  // A selection that stops at the start of a line takes nothing from it.
  return { startLine: start.line + 1, endLine: end.character === 0 && end.line > start.line ? end.line : end.line + 1 };
}

function labelOf(document: vscode.TextDocument, lines?: Lines): string {
  const span = lines && [...new Set([lines.startLine, lines.endLine])].join("-");
  return path.basename(document.fileName) + (span ? `:${span}` : "");
}

/** Lines go with their text, since the file may change before the message is sent. */
function chipOf(document: vscode.TextDocument, lines?: Lines): Chip {
  const range = lines && new vscode.Range(lines.startLine - 1, 0, lines.endLine, 0);
  const text = range || document.uri.scheme !== "file" ? document.getText(range) : undefined;
  return { label: labelOf(document, lines), attachment: { uri: document.uri.toString(), ...lines, text } };
}

function isProblem({ severity }: vscode.Diagnostic): boolean {
  return severity <= vscode.DiagnosticSeverity.Warning;
}

function quickFixes(document: vscode.TextDocument, diagnostics: readonly vscode.Diagnostic[]): vscode.CodeAction[] {
  return diagnostics.filter(isProblem).map((diagnostic) => {
    const summary = diagnostic.message.split("\n", 1).join("");
    const action = new vscode.CodeAction(`Fix with Radian: ${summary}`, vscode.CodeActionKind.QuickFix);
    action.diagnostics = [diagnostic];
    action.command = { title: action.title, command: fixCommand, arguments: [document.uri, diagnostic] };
    return action;
  });
}

/** Fixes the diagnostic that a quick fix names, or else the problems on the selected lines. */
async function fix(chat: Chat, named: unknown): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const { document, selection: selected } = editor;
  const touched = ({ range }: vscode.Diagnostic): boolean =>
    range.start.line <= selected.end.line && selected.start.line <= range.end.line;
  const problems =
    named instanceof vscode.Diagnostic
      ? [named]
      : vscode.languages.getDiagnostics(document.uri).filter(isProblem).filter(touched);
  if (problems.length === 0) {
    void vscode.window.showInformationMessage("No error or warning is reported on this line.");
    return;
  }
  const span = problems.map(({ range }) => range).reduce((all, range) => all.union(range));
  const list = problems.map(({ range, message }) => `Line ${range.start.line + 1}: ${message}`);
  const line = [`Fix this in ${vscode.workspace.asRelativePath(document.uri, false)}:`, ...list].join("\n");
  // A diagnostic quotes the file, and an @path in a line of the user's is attached without asking.
  await chat.act({ line: line.replaceAll("@", "\\@") }, { attachments: [chipOf(document, linesOf(span)).attachment] });
}
