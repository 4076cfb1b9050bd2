import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./rig/processes.mjs";

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

export default (editor) => {
  const holds = (text) => until(async () => assert.equal(await editor.input.inputValue(), text));

  test("Enter steers a running turn, and Shift+Enter adds a line", async () => {
    const { model, input, chat } = await editor.fresh();
    await model.script({ say: "Starting.", hold: "steer" }, { say: "Changed course." });
    await editor.send("begin");
    await editor.sees("Starting.");
    await input.fill("turn");
    await input.press("Shift+Enter");
    await input.pressSequentially("left\n");
    await chat.getByRole("list", { name: "Waiting to be sent" }).waitFor();
    await model.release("steer");
    await editor.sees("Changed course.");
    await model.request("turn\\nleft");
  });

  test("Esc closes the menu, then clears the input, then cancels; a steer comes back", async () => {
    const { model, input, chat } = await editor.fresh();
    await model.script({ say: "Going on and on", hold: "never" });
    await editor.send("ramble");
    await editor.sees("Going on and on");
    await editor.send("an unsent steer");
    await chat.getByRole("list", { name: "Waiting to be sent" }).waitFor();
    await input.fill("/he");
    await chat.getByRole("listbox").waitFor();
    await input.press("Escape");
    assert(await chat.getByRole("listbox").isHidden());
    await holds("/he");
    await input.press("Escape");
    await holds("");
    assert.equal(await chat.locator("body").getAttribute("data-status"), "running");
    await input.press("Escape");
    await editor.idle();
    await holds("an unsent steer");
  });

  test("messages that a hook holds can be stopped, and come back in the order typed", async () => {
    const { input, chat } = await editor.fresh();
    const config = "../home/.radian/config.toml";
    const hook = '[[hooks.UserPromptSubmit]]\ncommand = "until [ -e refuse ]; do sleep 0.05; done; exit 2"\n';
    editor.write(config, editor.read(config) + hook);
    await editor.send("held");
    await chat.getByRole("button", { name: "Stop (Esc)" }).click();
    await holds("held");
    await input.press("Enter");
    await editor.send("behind it");
    editor.write("refuse", "");
    await holds("held\nbehind it");
    editor.configure();
    await input.fill("");
  });

  test("commands, their arguments and @ paths complete", async () => {
    const { input, chat } = await editor.fresh();
    editor.write("deep/orchard.txt", "forty pears\n");
    await input.fill("/aut");
    await input.press("Tab");
    await holds("/auto ");
    await chat.getByRole("option", { name: /^off/ }).click();
    await until(async () => (await input.inputValue()).trim() === "/auto off");

    await input.fill("😀 count @deep/orch");
    await chat.getByRole("option", { name: "orchard.txt" }).waitFor();
    await input.press("Enter");
    await until(async () => (await input.inputValue()).trim() === "😀 count @deep/orchard.txt");
    await editor.model.script({ say: "Forty." });
    await input.press("Enter");
    await editor.sees("Forty.");
    await editor.model.request("forty pears");
  });

  test("Up and Down walk the history, and a refused line comes back", async () => {
    const { input, chat } = await editor.fresh();
    await editor.turn("first", { say: "One." });
    await editor.turn("second", { say: "Two." });
    await input.fill("half");
    for (const [key, text] of [
      ["Up", "second"],
      ["Up", "first"],
      ["Up", "first"],
      ["Down", "second"],
      ["Down", "half"],
    ]) {
      await input.press(`Arrow${key}`);
      await holds(text);
    }
    await editor.send("/nonesuch now");
    await chat.getByRole("alert").getByText("nonesuch").waitFor();
    await holds("/nonesuch now");
  });

  test("a pasted image goes to the model, and a large one or another kind of file is refused", async () => {
    const { input, chat, model } = await editor.fresh();
    const paste = (name, type, padding = 0) =>
      input.evaluate(
        (element, { name, type, pixel, padding }) => {
          const clipboardData = new DataTransfer();
          clipboardData.items.add(
            new File([Uint8Array.from(atob(pixel), (byte) => byte.charCodeAt(0)), new Uint8Array(padding)], name, {
              type,
            }),
          );
          element.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        },
        { name, type, pixel, padding },
      );
    await paste("report.pdf", "application/pdf");
    await chat.getByRole("alert").getByText("report.pdf is not a PNG").waitFor();
    await paste("large.png", "image/png", 3750 * 1024);
    await chat.getByRole("alert").getByText("large.png is over 3750 KiB").waitFor();
    await paste("shot.png", "image/png");
    await chat.getByRole("button", { name: "Remove shot.png" }).waitFor();
    await editor.send("/auto off");
    await editor.turn("what is in the picture", { say: "One pixel." });
    assert((await model.request("what is in the picture")).includes(pixel));
    assert.equal(await chat.locator(".chip").count(), 0);
  });

  test("/btw streams into an overlay and leaves no trace", async () => {
    const { input, chat, model } = await editor.fresh();
    const overlay = chat.getByRole("dialog", { name: "Side question" });
    await model.script({ say: "A mutex is a lock.", hold: "aside" });
    await editor.send("/btw what is a mutex?");
    await overlay.getByText("A mutex is a lock.").waitFor();
    assert.equal(await overlay.getAttribute("aria-busy"), "true");
    await model.release("aside");
    await until(async () => (await overlay.getAttribute("aria-busy")) === "false");
    await input.press("Escape");
    await overlay.waitFor({ state: "hidden" });
    assert.doesNotMatch(await chat.getByRole("log").textContent(), /mutex/);
    await editor.send("/btw");
    await overlay.getByText("A mutex is a lock.").waitFor();
  });

  test("every slash command is in the palette", async () => {
    const { chat, input } = await editor.fresh();
    await input.fill("/");
    await chat.getByRole("option", { name: /^\/help/ }).waitFor();
    const offered = await chat.locator(".menu .label").allTextContents();
    const { commands } = JSON.parse(editor.read(`${editor.installed}/package.json`)).contributes;
    const lines = commands.flatMap(({ action }) => action?.line.trim() ?? []);
    assert.deepEqual(
      offered.filter((name) => !lines.some((line) => line === name || (line.endsWith(":") && name.startsWith(line)))),
      [],
    );

    await input.fill("");
    await editor.command("Radian: /help");
    await editor.sees("/queue");
    await editor.command("Radian: /queue");
    await holds("/queue ");
  });
};
