import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { until } from "./rig/processes.mjs";

export default (editor) => {
  test("a killed server is started again, with the sessions and their drafts", async () => {
    const { chat, input, model, page } = await editor.fresh();
    await input.fill("a first message, unsent");
    await page.getByRole("button", { name: "New Session" }).click();
    await chat.getByRole("navigation").waitFor();
    await editor.turn("before the crash", { say: "Still here." });
    await input.fill("a precious draft");
    await editor.restarting((pid) => process.kill(pid, "SIGKILL"));
    await editor.sees("The server stopped and was started again.");
    await editor.sees("Still here.");
    assert.equal(await input.inputValue(), "a precious draft");
    await editor.turn("after the crash", { say: "Carrying on." });
    assert.match(await model.request("after the crash"), /before the crash/);
    await chat.getByRole("button", { name: "Close before the crash" }).click();
    await until(async () => (await input.inputValue()) === "a first message, unsent");
  });

  test("broken settings are named, and the message waits in the composer", async () => {
    const { chat, input } = await editor.fresh();
    editor.write("../home/.radian/config.toml", "model = [\n");
    await editor.send("do not lose me");
    await chat.getByRole("alert").getByText("config.toml").waitFor();
    await until(async () => (await input.inputValue()) === "do not lose me");
    editor.configure();
    await editor.model.script({ say: "Got it." });
    await input.press("Enter");
    await editor.sees("Got it.");
  });

  test("the editor's settings reach the server", async () => {
    const { model } = await editor.fresh();
    editor.write("HOUSE.md", "House rule: no shoes.\n");
    editor.settings({ "radian.context.fileName": ["HOUSE.md"] });
    await until(async () => {
      await editor.fresh();
      await editor.turn("any rules?", { say: "Perhaps." });
      assert.match(await model.request("any rules?"), /no shoes/);
    });
    editor.settings({});
  });

  test("a setting names another binary, which gets VS Code's proxy; a wrong one is explained; lost events come back", async () => {
    const { chat, model } = await editor.fresh();
    editor.settings({ "radian.serverPath": `${editor.root}/absent` });
    await chat.getByText(/Cannot start .*absent/).waitFor();
    await until(() => editor.servers().length === 0);

    const lossy = `'${process.execPath}' '${fileURLToPath(new URL("rig/lossy.mjs", import.meta.url))}'`;
    const wrapper = editor.write(
      "../wrapper",
      `#!/bin/sh\necho "$HTTPS_PROXY $NO_PROXY" > ${editor.root}/proxy\n${editor.binary} "$@" | ${lossy}\n`,
    );
    fs.chmodSync(wrapper, 0o755);
    const proxy = new URL(model.url).origin;
    editor.settings({ "radian.serverPath": wrapper });
    await until(() => editor.read("../proxy") === `${proxy} 127.0.0.1,localhost\n`);
    await editor.input.waitFor();
    await editor.turn("say it", { say: "Lost on the way." });
    await editor.sees("Lost on the way.");
    await editor.restarting(() => editor.settings({}));
  });

  test("reloading the window ends the server, and brings back the session and the draft (L04)", async () => {
    const { input, status, page } = await editor.fresh();
    await editor.turn("before the reload", { say: "See you." });
    await input.fill("to be continued");
    const [old] = editor.servers();
    await Promise.all([page.waitForEvent("load"), editor.command("Developer: Reload Window")]);
    await status.waitFor();
    await editor.showChat();
    await editor.sees("See you.");
    await until(async () => (await input.inputValue()) === "to be continued");
    assert(!editor.servers().includes(old));
    await input.fill("");
    await input.press("ArrowUp");
    assert.equal(await input.inputValue(), "before the reload");
  });

  // The reload above has reset the count.
  test("after five deaths the server waits for Try again", async () => {
    const { chat } = await editor.fresh();
    const kill = (pid) => process.kill(pid, "SIGKILL");
    await editor.turn("before the deaths", { say: "Still whole." });
    for (let death = 1; death < 5; death++) {
      await editor.restarting(kill);
      await editor.sees("The server stopped and was started again.");
    }
    kill(editor.servers()[0]);
    await chat.getByText("The server keeps stopping.").waitFor();
    assert.deepEqual(editor.servers(), []);
    await chat.getByRole("button", { name: "Try again" }).click();
    await editor.sees("Still whole.");
  });
};
