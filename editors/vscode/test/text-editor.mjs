import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "./rig/model.mjs";
import { until } from "./rig/processes.mjs";

export default (editor) => {
  const line = (text) => editor.page.locator(".view-line", { hasText: text }).first();

  async function menu(text, entry) {
    await line(text).click({ button: "right", position: { x: 12, y: 8 } });
    await editor.page.getByRole("menuitem", { name: "Radian" }).hover();
    const item = editor.page.getByRole("menuitem", { name: entry });
    await item.hover();
    await editor.page.keyboard.press("Enter");
  }

  test("the editor's menu asks about the selection, explains it, and asks on the side", async () => {
    const { chat, model, page, quickInput } = await editor.fresh();
    editor.write("poem.txt", "roses\nviolets\nsugar\n");
    await editor.open("poem.txt");
    await line("violets").click({ clickCount: 3 });
    await chat.getByRole("button", { name: "Attach poem.txt:2", exact: true }).waitFor();
    await editor.turn("nothing attached", { say: "Indeed." });
    assert.doesNotMatch(await model.request("nothing attached"), /violets/);

    await model.script({ say: "They are blue." });
    await menu("violets", "Ask on the Side");
    await quickInput.getByRole("textbox").fill("what colour?");
    await page.keyboard.press("Enter");
    await chat.getByRole("dialog").getByText("They are blue.").waitFor();
    assert.match(await model.request("what colour?"), /violets/);

    await editor.fresh();
    await menu("violets", "Ask About This");
    await chat.getByRole("button", { name: "Remove poem.txt:2" }).waitFor();
    await editor.turn("which flower", { say: "Violets." });
    assert.deepEqual((await model.request("which flower")).match(/roses|violets|sugar/g), ["violets"]);

    await editor.fresh();
    await model.script({ say: "It is a flower." });
    await menu("violets", "Explain This");
    await editor.sees("It is a flower.");
    assert.match(await model.request("Explain this code."), /violets/);

    await editor.fresh();
    await line("roses").click();
    await menu("roses", "Ask About This");
    await chat.getByRole("button", { name: "Remove poem.txt", exact: true }).waitFor();
    await editor.turn("the whole poem", { say: "Short." });
    assert.deepEqual((await model.request("the whole poem")).match(/roses|violets|sugar/g), [
      "roses",
      "violets",
      "sugar",
    ]);
    await editor.closeEditors();
  });

  test("a diagnostic can be fixed from the light bulb; edits are saved and new errors reported (L06)", async () => {
    const { model, page } = await editor.fresh();
    editor.write("stock.json", '{\n  "pears": 4\n  "plums": 2\n}\n');
    await editor.open("stock.json");
    await page.locator(".squiggly-error").waitFor();
    await model.script(
      calls("read", { path: "stock.json" }),
      calls("edit", { path: "stock.json", old_string: '4\n  "plums": 2', new_string: '4,\n  "plums":' }),
      { say: "Half mended." },
    );
    await line("plums").click({ position: { x: 30, y: 8 } });
    await page.keyboard.press("Control+.");
    await page.locator(".action-widget").getByText("Fix with Radian: Expected comma").waitFor();
    await page.keyboard.press("Enter");
    await editor.sees("Half mended.");
    await editor.sees("Line 3: Expected comma");
    assert.equal(editor.read("stock.json"), '{\n  "pears": 4,\n  "plums":\n}\n');
    assert.match((await model.requests()).at(-1), /Value expected/);
    await editor.closeEditors();
  });

  test("the editor's menu fixes a problem, whose text attaches no file", async () => {
    const { model, page } = await editor.fresh();
    editor.write("diary", "for my eyes only\n");
    editor.write("look.css", "@diary;\n");
    await editor.open("look.css");
    await page.locator(".squiggly-warning").waitFor();
    await model.script({ say: "Asked from the menu." });
    await menu("diary", "Fix This Problem");
    await editor.sees("Asked from the menu.");
    assert.doesNotMatch(await model.request("Unknown at rule"), /for my eyes only/);
    await editor.closeEditors();
  });

  test("format-on-save leaves the agent's edits alone, in the active editor or another", async () => {
    const { chat, page } = await editor.fresh();
    const names = ["behind.json", "ahead.json"];
    for (const name of names) {
      editor.write(name, '\ufeff{"a":1,   "b":2}\r\n');
      await editor.open(name);
      // Keeps the tab open.
      await page.keyboard.press("Control+k");
      await page.keyboard.press("Enter");
    }
    const steps = names.flatMap((path) => [
      calls("read", { path }),
      calls("edit", { path, old_string: '"a":1', new_string: '"a":3' }),
    ]);
    await editor.turn("edit both", ...steps, { say: "Edited." });
    for (const name of names) assert.equal(editor.read(name), '\ufeff{"a":3,   "b":2}\r\n');
    await chat.getByText("2 files changed").waitFor();
    await line('"b"').click();
    await page.keyboard.press("Control+s");
    await until(() => editor.read("ahead.json").includes('"b": 2'));
    await editor.closeEditors();
  });

  test("the agent reads unsaved text, and edits it without saving it (L05)", async () => {
    const { model, page } = await editor.fresh();
    editor.write("list.txt", "bread\n");
    await editor.open("list.txt");
    await page.keyboard.type("🍐 unsaved ");
    await editor.turn(
      "amend the list",
      calls("read", { path: "list.txt" }),
      calls("edit", { path: "list.txt", old_string: "bread", new_string: "toast" }),
      { say: "Amended." },
    );
    assert.match(await model.request("amend the list"), /🍐 unsaved bread/);
    await line(/unsaved\stoast/).click();
    assert.equal(editor.read("list.txt"), "bread\n");
    await editor.command("View: Revert and Close Editor");
  });
};
