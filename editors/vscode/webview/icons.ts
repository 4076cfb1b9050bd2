// The codicons in use. The whole font would be a sixth of the bundle.
import add from "@vscode/codicons/src/icons/add.svg";
import arrowCircleRight from "@vscode/codicons/src/icons/arrow-circle-right.svg";
import arrowUp from "@vscode/codicons/src/icons/arrow-up.svg";
import bellDot from "@vscode/codicons/src/icons/bell-dot.svg";
import bookmark from "@vscode/codicons/src/icons/bookmark.svg";
import check from "@vscode/codicons/src/icons/check.svg";
import checklist from "@vscode/codicons/src/icons/checklist.svg";
import chevronRight from "@vscode/codicons/src/icons/chevron-right.svg";
import circleLarge from "@vscode/codicons/src/icons/circle-large.svg";
import circleSlash from "@vscode/codicons/src/icons/circle-slash.svg";
import close from "@vscode/codicons/src/icons/close.svg";
import code from "@vscode/codicons/src/icons/code.svg";
import comment from "@vscode/codicons/src/icons/comment.svg";
import copy from "@vscode/codicons/src/icons/copy.svg";
import debugStop from "@vscode/codicons/src/icons/debug-stop.svg";
import diff from "@vscode/codicons/src/icons/diff.svg";
import discard from "@vscode/codicons/src/icons/discard.svg";
import edit from "@vscode/codicons/src/icons/edit.svg";
import error from "@vscode/codicons/src/icons/error.svg";
import file from "@vscode/codicons/src/icons/file.svg";
import fold from "@vscode/codicons/src/icons/fold.svg";
import folder from "@vscode/codicons/src/icons/folder.svg";
import globe from "@vscode/codicons/src/icons/globe.svg";
import goToFile from "@vscode/codicons/src/icons/go-to-file.svg";
import history from "@vscode/codicons/src/icons/history.svg";
import hubot from "@vscode/codicons/src/icons/hubot.svg";
import info from "@vscode/codicons/src/icons/info.svg";
import key from "@vscode/codicons/src/icons/key.svg";
import lightbulb from "@vscode/codicons/src/icons/lightbulb.svg";
import loading from "@vscode/codicons/src/icons/loading.svg";
import newFile from "@vscode/codicons/src/icons/new-file.svg";
import pass from "@vscode/codicons/src/icons/pass.svg";
import pieChart from "@vscode/codicons/src/icons/pie-chart.svg";
import question from "@vscode/codicons/src/icons/question.svg";
import search from "@vscode/codicons/src/icons/search.svg";
import shield from "@vscode/codicons/src/icons/shield.svg";
import sparkle from "@vscode/codicons/src/icons/sparkle.svg";
import sync from "@vscode/codicons/src/icons/sync.svg";
import target from "@vscode/codicons/src/icons/target.svg";
import terminal from "@vscode/codicons/src/icons/terminal.svg";
import tools from "@vscode/codicons/src/icons/tools.svg";
import unlock from "@vscode/codicons/src/icons/unlock.svg";
import symbolEvent from "@vscode/codicons/src/icons/symbol-event.svg";

// prettier-ignore
export const icons = {
  add, arrowCircleRight, arrowUp, bellDot, bookmark, check, checklist, chevronRight, circleLarge, circleSlash, close,
  code, comment, copy, debugStop, diff, discard, edit, error, file, fold, folder, globe, goToFile, history, hubot,
  info, key, lightbulb, loading, newFile, pass, pieChart, question, search, shield, sparkle, sync, target, terminal,
  tools, unlock, symbolEvent,
};

export type IconName = keyof typeof icons;
