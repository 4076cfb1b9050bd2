import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "./rig/model.mjs";
import { until } from "./rig/processes.mjs";

const lines = (first, middle, last) => [first, "a", "b", "c", "d", middle, "e", "f", "g", "h", last, ""].join("\n");

export default (editor) => {
  /** Has the agent rewrite each file from `before` to `after`. */
  function rewrite(names, before, after) {
    for (const name of names) editor.write(name, before);
    const steps = names.flatMap((path) => [calls("read", { path }), calls("write", { path, content: after })]);
    return editor.turn(`rewrite ${names.length}`, ...steps, { say: "Rewritten." });
  }
  const holds = (name, text) => until(() => assert.equal(editor.read(name), text));

  test("changes open in the diff editor, to keep or revert by hunk", async () => {
    const { chat, page } = await editor.fresh();
    await rewrite(["hunks.txt"], lines("one", "two", "three"), lines("ONE", "TWO", "THREE"));
    await chat.getByRole("button", { name: "Review hunks.txt" }).click();
    const diff = page.locator(".monaco-diff-editor");
    const lenses = (name) => diff.locator(".codelens-decoration a:visible", { hasText: name });
    const left = (count) => until(async () => (await lenses("Keep").count()) === count);
    await left(3);
    await lenses("Revert").nth(1).click();
    await holds("hunks.txt", lines("ONE", "two", "THREE"));
    await left(2);
    await lenses("Keep").first().click();
    await left(1);
    await diff.locator(".modified .view-line", { hasText: "THREE" }).click();
    await editor.command("Radian: Revert the Change at the Cursor");
    await holds("hunks.txt", lines("ONE", "two", "three"));
    await diff.waitFor({ state: "hidden" });
    await chat.getByText("1 file changed").waitFor({ state: "hidden" });
  });

  test("changes are kept or reverted by file, whatever its name", async () => {
    const { chat, page } = await editor.fresh();
    await rewrite(["it's $here.txt", "kept.txt", "titled.txt", "rest.txt"], "old\n", "new\n");
    await chat.getByText("4 files changed").waitFor();
    await editor.command("Radian: Review All Changes");
    await page.locator(".multiDiffEditor").getByText("rest.txt").waitFor();

    await chat.getByRole("button", { name: "Revert it's $here.txt" }).click();
    await holds("it's $here.txt", "old\n");
    await chat.getByText("3 files changed").waitFor();
    await chat.getByRole("button", { name: "Keep kept.txt" }).click();
    await chat.getByText("2 files changed").waitFor();
    await chat.getByRole("button", { name: "Review titled.txt" }).click();
    await page.getByRole("button", { name: "Keep Radian's Changes to This File" }).click();
    await chat.getByText("1 file changed").waitFor();
    await chat.getByRole("button", { name: "Revert all" }).click();
    await holds("rest.txt", "old\n");
    assert.deepEqual([editor.read("kept.txt"), editor.read("titled.txt")], ["new\n", "new\n"]);
    await editor.closeEditors();
  });

  for (const [choice, file, forgets] of [
    ["Files and conversation", "old\n", true],
    ["Conversation only", "new\n", true],
    ["Files only", "old\n", false],
  ]) {
    test(`rewinding to a message: ${choice}`, async () => {
      const { chat, input, model } = await editor.fresh();
      await editor.turn("a first message", { say: "A first answer." });
      await rewrite(["rewound.txt"], "old\n", "new\n");
      await chat.locator(".user").last().hover();
      await chat.getByRole("button", { name: "Rewind to here" }).last().click();
      await editor.pick(choice);
      if (forgets) await until(async () => (await input.inputValue()) === "rewrite 1");
      await holds("rewound.txt", file);
      await editor.turn(`after ${choice}`, { say: "Rewound." });
      await editor.sees("A first answer.");
      assert.equal(await chat.getByRole("log").getByText("Rewritten.").count(), forgets ? 0 : 1);
      assert.equal((await model.request(`after ${choice}`)).includes("Rewritten."), !forgets);
      assert.equal(editor.read("rewound.txt"), file);
    });
  }
};
