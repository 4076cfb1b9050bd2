import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "./rig/model.mjs";

export default (editor) => {
  /** Has the model make `call`, presses `keys` on its card, and returns what the model was told. */
  async function answer(call, keys) {
    await editor.model.script(call, { say: "Noted." });
    await editor.send("go ahead");
    await editor.chat.locator(".card :focus").waitFor();
    for (const key of keys)
      await (key.includes(" ") ? editor.page.keyboard.type(key) : editor.page.keyboard.press(key));
    await editor.chat.getByRole("alertdialog").waitFor({ state: "detached" });
    await editor.idle();
    return JSON.parse((await editor.model.requests()).at(-1)).messages.at(-1).content;
  }

  test("a stray Enter denies, and so do Esc and a note", async () => {
    await editor.fresh();
    const touch = calls("shell", { command: "touch unwanted.txt" });
    await answer(touch, ["Enter"]);
    await answer(touch, ["Escape"]);
    assert.match(await answer(touch, ["ArrowUp", "use make instead", "Enter"]), /use make instead/);
    assert.throws(() => editor.read("unwanted.txt"));
  });

  test("an undecided folder asks about trust, and an untrusted one shows each edit first", async () => {
    const { chat, model } = await editor.fresh();
    editor.cli("trust", "forget");
    await editor.restarting(() => editor.command("Radian: Restart Server"));
    await model.script(calls("write", { path: "asked.txt", content: "shown first\n" }), { say: "Written." });
    await editor.send("write it");
    await chat.locator(".card.question .option").first().click();
    await chat.locator(".card.approval .diff .added", { hasText: "shown first" }).waitFor();
    assert.throws(() => editor.read("asked.txt"));
    await chat.getByRole("button", { name: "Allow once" }).click();
    await editor.sees("Written.");
    assert.equal(editor.read("asked.txt"), "shown first\n");
    editor.cli("trust", "on");
    await editor.restarting(() => editor.command("Radian: Restart Server"));
  });

  test("questions take one answer, several, or text, by keyboard", async () => {
    await editor.fresh();
    const options = [{ label: "Apples", description: "crisp" }, { label: "Pears" }, { label: "Plums" }];
    const ask = (rest) => calls("ask", { question: "Which fruit?", options, ...rest });
    assert.deepEqual((await answer(ask(), ["ArrowDown", "Enter"])).match(/Apples|Pears|Plums/g), ["Pears"]);
    const several = await answer(ask({ multiple: true }), ["Space", "ArrowDown", "ArrowDown", "Space", "Enter"]);
    assert.deepEqual(several.match(/Apples|Pears|Plums/g), ["Apples", "Plums"]);
    assert.match(await answer(ask(), ["ArrowUp", "ripe figs", "Enter"]), /ripe figs/);
  });

  test("a card leaves a half-typed line alone, and goes when its turn is cancelled", async () => {
    const { chat, input, model, page } = await editor.fresh();
    await model.script(calls("shell", { command: "touch late.txt" }, { say: "Wait.", hold: "card" }));
    await editor.send("go ahead");
    await input.fill("half a");
    await model.release("card");
    await chat.getByRole("alertdialog").waitFor();
    await page.keyboard.type(" line");
    assert.equal(await input.inputValue(), "half a line");
    await chat.getByRole("button", { name: "Stop" }).click();
    await chat.getByRole("alertdialog").waitFor({ state: "detached" });
  });

  test("a question calls for attention while the chat is hidden", async () => {
    const { chat, model, page } = await editor.fresh();
    await model.script(calls("shell", { command: "touch late.txt" }, { say: "Wait.", hold: "hidden" }));
    await editor.send("go ahead");
    await editor.command("View: Toggle Primary Side Bar Visibility");
    await page.locator(".part.sidebar").waitFor({ state: "hidden" });
    await model.release("hidden");
    await page
      .locator(".notification-toast", { hasText: "waiting for your answer" })
      .getByRole("button", { name: "Show" })
      .click();
    await chat.locator(".card :focus").waitFor();
  });
};
