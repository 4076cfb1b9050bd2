// The status-bar item: the shown session's model, context use and cost.
import * as vscode from "vscode";
import { contextUse, cost, modelName, tokens } from "./figures";
import { plain } from "./pages";
import type { State } from "./protocol";
import type { Sessions } from "./sessions";

const icons = { idle: "$(comment-discussion)", running: "$(loading~spin)", waiting: "$(bell-dot)" };

export function statusItem(sessions: Sessions): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  item.name = "Radian";
  item.command = "radian.chat.focus";
  const draw = (): void => {
    const state = sessions.shown?.state;
    const parts = state?.model ? [modelName(state), contextUse(state), cost(state)] : ["Radian"];
    const details = state ? describe(state) : ["Open the Radian chat"];
    item.text = `${icons[state?.status ?? "idle"]} ${plain(parts.filter(Boolean).join(" · "))}`;
    item.tooltip = details.join("\n");
    item.accessibilityInformation = { label: `Radian: ${details.join(", ")}` };
    item.backgroundColor =
      state?.status === "waiting" ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  };
  draw();
  item.show();
  return vscode.Disposable.from(item, sessions.onChange(draw));
}

function describe(state: State): string[] {
  return [
    state.model || "No model yet: run /login",
    state.status === "waiting" ? "Waiting for your answer" : "",
    state.window > 0 ? `${tokens(state.tokens)} of ${tokens(state.window)} tokens of context` : "",
    state.usage ?? cost(state),
  ].filter(Boolean);
}
