import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "./rig/model.mjs";
import { until } from "./rig/processes.mjs";

export default (editor) => {
  test("the memory view edits, confirms, archives, restores and forgets", async () => {
    const { chat, input } = await editor.fresh();
    const records = () => JSON.parse(editor.cli("memory", "list", "--all", "--json"));
    const record = (text) => records().find(({ content }) => content.includes(text));
    // A refresh replaces the rows, and with them the button under the pointer.
    const act = (text, action, done) =>
      until(async () => {
        if (await done()) return true;
        await editor.row(text).hover({ timeout: 2000 });
        await editor.row(text).getByRole("button", { name: action }).click({ timeout: 2000 });
        return until(done, 5000);
      });
    await editor.turn("remember it", calls("remember", { text: "Deploys go out on Tuesdays" }), { say: "Remembered." });
    await editor.send('/memory add "Tabs, never spaces"');
    await editor.send("/memory list");

    await act("Tuesdays", "Confirm", () => record("Tuesdays").verified);
    await act("Tabs, never", "Edit", async () => (await input.inputValue()).startsWith("/memory edit"));
    await editor.send((await input.inputValue()).replace("never", "seldom"));
    await act("Tabs, seldom", "Archive", () => record("seldom")?.status === "archived");
    await act("Tabs, seldom", "Restore", () => record("seldom").status !== "archived");
    await act("Tuesdays", "Forget", () => chat.getByRole("alertdialog").isVisible());
    await chat.getByRole("alertdialog").getByRole("button", { name: "Yes" }).click();
    await editor.row("Tuesdays").waitFor({ state: "detached" });
    assert.equal(record("Tuesdays"), undefined);
    await editor.toggleView("Memory");
  });

  test("a pop-up from the server quotes a link as text", async () => {
    const { page } = await editor.fresh();
    await editor.send("/memory manage");
    await page.locator('.monaco-editor[data-uri$=".md"]').click();
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText("\n## fact: [here](command:noop)\nText.\n".repeat(2));
    await page.keyboard.press("Control+s");
    const popUp = page.locator(".notification-list-item-message", { hasText: "here" });
    assert.match(await popUp.textContent(), /\[here\] \(command:noop\)/);
    assert.equal(await popUp.getByRole("link").count(), 0);
    await editor.command("Notifications: Clear All Notifications");
    await editor.closeEditors();
  });

  test("the inspector shows whatever pages the server has", async () => {
    await editor.fresh();
    await editor.send("/tools");
    await editor.row(/^read/).waitFor();
    await editor.row(/^tools$/i).click();
    for (const tab of [/^jobs$/i, /^mcp$/i, /^hooks$/i]) await editor.row(tab).waitFor();
    await editor.toggleView("Inspector");
  });

  test("the status bar shows model, context use and cost, and /context is a bar by category", async () => {
    const { chat, status } = await editor.fresh();
    await editor.turn("hello", { say: "Hello.", usage: { input: 2000, output: 10_000 } });
    await until(async () => assert.match(await status.textContent(), /scripted · \d+% · \$0\.16/));
    await chat.getByRole("button", { name: /^Context: \d+% used/ }).click();
    const chart = chat.getByRole("figure", { name: "Context" });
    await chart.getByRole("img", { name: /of 64K tokens/ }).waitFor();
    const widths = await chart.locator(".bar span").evaluateAll((all) => all.map(({ offsetWidth }) => offsetWidth));
    assert(widths.length >= 3 && widths.every((width) => width > 0), String(widths));
    assert.equal(await chart.getByRole("listitem").count(), widths.length + 1);
  });
};
