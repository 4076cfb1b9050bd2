// These come first: they need an editor that has neither started the server nor trusted the folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { until } from "./rig/processes.mjs";

export const folder = { files: { "AGENTS.md": "Always answer in limericks.\n" } };

export default (editor) => {
  test("the manual's lines install the extension", () => {
    assert.match(editor.installLog, /radian-.*\.vsix' was successfully installed/);
    assert.equal(
      editor.cli("--version"),
      execFileSync(path.join(editor.installed, "server/radian-lsp"), ["--version"], {
        env: editor.env,
        encoding: "utf8",
      }),
    );
  });

  test("the server starts on first use, and is the bundled one whatever the workspace says", async () => {
    const planted = editor.write("radian-lsp", `#!/bin/sh\ntouch ${editor.root}/planted-ran\n`);
    fs.chmodSync(planted, 0o755);
    editor.workspace(["shop"], { "radian.serverPath": planted, "window.title": "settings were read" });
    await editor.page.getByText("settings were read").waitFor();
    assert.deepEqual(editor.servers(), []);

    await editor.showChat();
    assert.equal(editor.servers(path.join(editor.installed, "server")).length, 1);
    assert(!fs.existsSync(path.join(editor.root, "planted-ran")));
  });

  test("first use leads through /login, with the key in a password box", async () => {
    fs.rmSync(path.join(editor.home, ".radian/config.toml"));
    await editor.showChat();
    await editor.restarting(() => editor.command("Radian: Restart Server"));
    await editor.chat.getByRole("button", { name: "Connect a model" }).click();
    for (const answer of ["custom", "mine", "chat", editor.model.url]) {
      const card = await editor.chat.locator(".card:focus-within").elementHandle();
      await editor.chat.locator(".card input").fill(answer);
      await editor.page.keyboard.press("Enter");
      await card.waitForElementState("hidden");
    }
    await editor.quickInput.locator("input[type=password]").fill("sk-not-a-real-key");
    await editor.page.keyboard.press("Enter");
    await editor.sees("Logged in to mine.");
    await editor.pick("list its models");
    await editor.pick(/mine\/\w/);
    await until(async () => (await editor.status.getAttribute("aria-label")).includes("mine/"));
    assert.doesNotMatch(await editor.chat.locator("body").innerHTML(), /not-a-real-key/);

    editor.configure();
    await editor.send("/model local/scripted");
    await editor.sees("The model is local/scripted");
  });

  test("Restricted Mode keeps the folder's instructions out, even if Radian trusts it", async () => {
    editor.cli("trust", "on");
    await editor.showChat();
    await editor.restarting(() => editor.command("Radian: Restart Server"));
    await editor.turn("while restricted", { say: "Plain prose." });
    assert.doesNotMatch(await editor.model.request("while restricted"), /limericks/);

    await editor.restarting(() => editor.trust());
    await editor.turn("once trusted", { say: "There once was a shop." });
    assert.match(await editor.model.request("once trusted"), /limericks/);
  });
};
