// Measures the installed extension in real VS Code, and fails if a target is missed.
import fs from "node:fs";
import path from "node:path";
import { Editor, missing } from "../test/rig/editor.mjs";

const rounds = 3;
const deltas = 120;

/** Runs in the chat's page: fills the transcript with `count` finished items and one that streams. */
async function load(count) {
  const answer = "Here is **the** change:\n\n- one\n- two\n\n```go\nfunc main() {}\n```";
  const kinds = [
    { kind: "user", text: "Make the tests pass." },
    { kind: "reasoning", text: "The loop stops one short." },
    { kind: "tool", title: "read main.go", text: "package main\n".repeat(20), tool: { name: "read", input: {} } },
    { kind: "assistant", text: answer },
  ];
  const items = Array.from({ length: count }, (_, index) => ({ id: `i${index}`, status: "done", ...kinds[index % 4] }));
  items.push({ id: "live", kind: "assistant", status: "running", text: "" });
  const data = { type: "opened", opened: { session: document.body.dataset.session, items, draft: "", inputs: [] } };
  dispatchEvent(new MessageEvent("message", { data, origin }));
  for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
}

/** Runs in the chat's page: one delta a frame, so that none is saved by being drawn with another. */
async function stream(count) {
  for (let index = 1; index <= count; index++) {
    const delta = { item: "live", text: `word${index}${index % 20 ? " " : "\n\n"}` };
    dispatchEvent(new MessageEvent("message", { data: { type: "delta", delta }, origin }));
    await new Promise(requestAnimationFrame);
  }
  if (!document.querySelector(".sheet:last-child").textContent.includes(`word${count}`)) throw new Error("not drawn");
}

/** Milliseconds of the page's main thread for each delta: script, style, layout and paint. */
async function deltaCost(editor, devtools, items) {
  const busy = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
  const body = editor.chat.locator("body");
  await body.evaluate(`(${load})(${items})`);
  await devtools.send("HeapProfiler.collectGarbage");
  const before = await busy();
  await body.evaluate(`(${stream})(${deltas})`);
  return (((await busy()) - before) * 1000) / deltas;
}

function report(name, figure, target, met) {
  console.log(`${name.padEnd(34)}${figure.padEnd(12)}${target.padEnd(16)}${met === false ? "MISSED" : ""}`.trimEnd());
  if (met === false) process.exitCode = 1;
}

if (missing.length > 0) throw new Error(`the benchmark needs ${missing.join(" and ")} on PATH`);
const editor = new Editor();
try {
  await editor.start();
  const early = editor.servers().length;
  await editor.showChat();
  const devtools = await editor.page.context().newCDPSession(editor.page);
  await devtools.send("Performance.enable");
  const costs = { 20: [], 2000: [] };
  await deltaCost(editor, devtools, 20);
  for (let round = 0; round < rounds; round++) {
    for (const items of [20, 2000]) costs[items].push(await deltaCost(editor, devtools, items));
  }
  const [short, long] = Object.values(costs).map((all) => all.sort((a, b) => a - b)[rounds >> 1]);
  const bytes = fs
    .readdirSync(editor.installed, { recursive: true })
    .filter((name) => !name.startsWith("server"))
    .reduce((sum, name) => sum + fs.statSync(path.join(editor.installed, name)).size, 0);

  report("servers before first use", String(early), "0", early === 0);
  report("CPU for a delta, 20 items", `${short.toFixed(2)} ms`, "");
  report("CPU for a delta, 2,000 items", `${long.toFixed(2)} ms`, "");
  report("ratio", (long / short).toFixed(2), "at most 1.5", long / short <= 1.5);
  report("installed size without the server", `${Math.round(bytes / 1000)} kB`, "under 1,000 kB", bytes < 1e6);
} finally {
  await editor.stop();
}
