// Drives the agent with the reference client, and fails at the first thing that is wrong.
// usage: node client.js <radian-lsp>; internal/e2e/acp_test.go scripts the model.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const { agent: ask, client: on } = acp.methods;
const child = spawn(process.argv[2], ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
const closed = once(child, "close");

// The client drops what does not fit the schema, so what it keeps is compared with what was sent.
const sent = [];
const updates = [];
createInterface({ input: child.stdout.pipe(new PassThrough()) }).on("line", (line) => {
  const { method, params } = JSON.parse(line);
  if (method === on.session.update) sent.push(params.update);
});

const ofKind = (kind) => updates.filter((update) => update.sessionUpdate === kind);
const said = (kind = "agent_message_chunk") => ofKind(kind).map((update) => update.content.text).join("");
const permissions = [];
const forms = [];
let onText = () => {};

await acp
  .client({ name: "reference" })
  .onNotification(on.session.update, ({ params }) => {
    updates.push(params.update);
    onText();
  })
  .onRequest(on.session.requestPermission, ({ params }) => {
    permissions.push(params);
    const { optionId } = params.options.find((option) => option.kind === "allow_once");
    return { outcome: { outcome: "selected", optionId } };
  })
  .onRequest(on.elicitation.create, ({ params }) => {
    forms.push(params);
    return { action: "accept", content: { choice: ["1", "2"], text: "and green" } };
  })
  .onRequest(on.fs.readTextFile, async ({ params }) => ({ content: await readFile(params.path, "utf8") }))
  .onRequest(on.fs.writeTextFile, ({ params }) => writeFile(params.path, params.content).then(() => ({})))
  .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout.pipe(new PassThrough()))), async (agent) => {
    const { protocolVersion } = await agent.request(ask.initialize, {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: { fs: { readTextFile: true, writeTextFile: true }, elicitation: { form: {} } },
    });
    assert.equal(protocolVersion, 1);
    const where = { cwd: process.cwd(), mcpServers: [] };
    const { sessionId } = await agent.request(ask.session.new, where);
    const prompt = async (text) => (await agent.request(ask.session.prompt, { sessionId, prompt: [{ type: "text", text }] })).stopReason;

    assert.equal(await prompt("fix the greeting"), "end_turn");
    assert.equal(said("agent_thought_chunk"), "It has a typo.");
    assert.equal(said(), "Fixed it.");
    assert.deepEqual(ofKind("plan")[0].entries, [{ content: "Fix it", priority: "medium", status: "in_progress" }]);
    assert.ok(ofKind("available_commands_update")[0].availableCommands.some(({ name }) => name === "compact"));

    const [{ toolCall, options }] = permissions;
    assert.equal(permissions.length, 1);
    assert.equal(options[0].kind, "reject_once");
    assert.deepEqual(toolCall.content[0], { type: "diff", path: `${where.cwd}/a.txt`, oldText: "helo\n", newText: "hello\n" });
    assert.equal(ofKind("tool_call").find((call) => call.toolCallId === toolCall.toolCallId).kind, "edit");
    assert.equal(ofKind("tool_call_update").findLast((call) => call.toolCallId === toolCall.toolCallId).status, "completed");
    assert.deepEqual(forms[0].requestedSchema.properties.choice.items.anyOf.map(({ title }) => title), ["red", "blue"]);

    onText = () => said().endsWith("Working") && agent.notify(ask.session.cancel, { sessionId });
    assert.equal(await prompt("take your time"), "cancelled");
    onText = () => {};
    assert.equal(await prompt("go on"), "end_turn");

    await agent.request(ask.session.close, { sessionId });
    assert.equal((await agent.request(ask.session.list, { cwd: where.cwd })).sessions[0].title, "fix the greeting");
    await agent.request(ask.session.load, { ...where, sessionId });
    assert.equal(said("user_message_chunk"), "fix the greetingtake your timego on");
    await prompt("/usage");
  });

child.stdin.end();
assert.deepEqual(await closed, [0, null]);
assert.deepEqual(updates, sent);
