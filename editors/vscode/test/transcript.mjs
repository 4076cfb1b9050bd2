import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { calls } from "./rig/model.mjs";
import { until } from "./rig/processes.mjs";

export default (editor) => {
  test("the agent reads, edits, runs a command after approval and streams its answer", async () => {
    const { chat, model, page } = await editor.fresh();
    editor.write("greet.txt", "helo\n");
    await model.script(
      calls("read", { path: "greet.txt" }, { think: "Look before changing." }),
      calls("edit", { path: "greet.txt", old_string: "helo", new_string: "hello" }),
      calls("shell", { command: "cp greet.txt copy.txt" }),
      { say: "It now says **hello**.", hold: "answer" },
    );
    await editor.send("fix the greeting");
    await chat.getByRole("alertdialog").getByText("cp greet.txt copy.txt").last().waitFor();
    assert.equal(editor.read("greet.txt"), "hello\n");
    assert.throws(() => editor.read("copy.txt"));
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Enter");

    await chat.locator(".assistant strong", { hasText: "hello" }).waitFor();
    assert.equal(await chat.locator("body").getAttribute("data-status"), "running");
    await model.release("answer");
    await editor.idle();
    assert.equal(editor.read("copy.txt"), "hello\n");
    assert.equal(await chat.locator(".diff .added").textContent(), "+hello\n");

    const thought = chat.getByText("Look before changing.");
    assert(await thought.isHidden());
    await chat.getByText("Thought").click();
    await thought.waitFor();
  });

  test("code is highlighted and can be copied, and paths open their file", async () => {
    const { chat, page } = await editor.fresh();
    editor.write("lib/sum.go", "package lib\n\nfunc Sum() {}\n");
    await editor.turn("show me", { say: 'See `lib/sum.go:3`, not `fmt.Sprint`:\n\n```go\nreturn "<b>"\n```\n' });
    assert.equal(await chat.locator(".code .hljs-keyword").textContent(), "return");
    await chat.getByRole("button", { name: "Copy code" }).click();
    await until(async () => (await editor.clipboard()) === 'return "<b>"');
    await editor.send("/copy");
    await until(async () => (await editor.clipboard()).startsWith("See `lib"));

    await chat.getByRole("link", { name: "lib/sum.go:3" }).click();
    await page.getByText("Ln 3, Col 1").waitFor();
    assert.equal(await chat.getByRole("link").count(), 1);
    await editor.closeEditors();
  });

  test("Markdown drawn piece by piece is what it is when drawn whole", async () => {
    const { chat } = await editor.fresh();
    const text =
      "# Title\n\n1. one\n\n2. two\n   - in\n\nwords\n===\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n```js\nlet a;\n\nlet b;\n```\r\n\r\n> quote\n\n---\nend";
    const { streamed, whole } = await chat.locator("body").evaluate(async (body, text) => {
      const draw = (data) => dispatchEvent(new MessageEvent("message", { data, origin }));
      const item = { id: "piecemeal", kind: "assistant", status: "running", text: "" };
      draw({ type: "item", item });
      for (const piece of text.match(/[^]{1,2}/g)) {
        draw({ type: "delta", delta: { item: item.id, text: piece } });
        await new Promise(requestAnimationFrame);
      }
      const streamed = body.querySelector(".assistant .markdown").innerHTML;
      draw({ type: "item", item: { ...item, status: "done", text } });
      return { streamed, whole: body.querySelector(".assistant .markdown").innerHTML };
    }, text);
    assert.match(whole, /<table>.*<hr>/s);
    assert.equal(streamed, whole);
  });

  test("model and tool text stays text", async (t) => {
    const { chat } = await editor.fresh();
    let hits = 0;
    const images = http.createServer((_, response) => response.end(String(++hits))).listen(0, "127.0.0.1");
    t.after(() => images.close());
    await once(images, "listening");
    const url = `http://127.0.0.1:${images.address().port}/pixel.png`;
    const html = `<img src="${url}"><script>document.title = "ran"</script>`;
    editor.write("page.html", html);
    const say = `${html}\n\n![cat](${url}) [run](command:workbench.action.files.newUntitledFile) [js](javascript:void(0))\n\n\`\`\`html\n${html}\n\`\`\``;
    await editor.turn(html, calls("read", { path: "page.html" }), { say });

    const log = chat.getByRole("log");
    assert.equal(await log.locator("img, script").count(), 0);
    const targets = await log.locator("[href]").evaluateAll((links) => links.map(({ href }) => href));
    assert(targets.includes(url) && targets.every((target) => target.startsWith(url)), String(targets));
    assert.equal(await log.getByRole("link", { name: /^(run|js)$/ }).count(), 0);
    for (const place of [".user", ".output", ".assistant p", ".code"])
      assert.match(await log.locator(place).first().textContent(), /<script>/);

    // Were an image ever drawn, the policy would still stop it.
    const blocked = await log.evaluate((_, src) => {
      new Image().src = src;
      return new Promise((resolve) =>
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)),
      );
    }, url);
    assert.equal(blocked, "img-src");
    assert.equal(hits, 0);
  });

  test("a command's output shows while it runs, and Esc stops it", async () => {
    const { chat, input } = await editor.fresh();
    await editor.send("!echo early-$((6*7)); sleep 600");
    await chat.locator(".shell[data-status=running] .output", { hasText: "early-42" }).waitFor();
    await chat.getByRole("button", { name: "Stop" }).waitFor();
    await input.press("Escape");
    await chat.locator(".shell[data-status=cancelled]").waitFor();
  });

  test("the plan, the queue and the goal's budget stay in sight", async () => {
    const { chat, model, input } = await editor.fresh();
    const items = [
      { text: "Find it", status: "done" },
      { text: "Mend it", status: "active" },
    ];
    await model.script(calls("plan", { items }), { say: "Mending.", hold: "plan" });
    await editor.send("/goal mend the cart");
    await chat.locator(".dock .steps .active", { hasText: "Mend it" }).waitFor();
    await chat
      .getByRole("group", { name: "Goal" })
      .getByText(/\/30 turns/)
      .waitFor();
    await editor.sees("Mending.");
    await editor.send("/queue then tidy up");
    await chat.getByRole("list", { name: "Waiting to be sent" }).getByText("then tidy up").waitFor();
    await input.press("Escape");
    await chat.getByRole("group", { name: "Goal" }).getByText("paused").waitFor();
    await until(async () => (await input.inputValue()) === "then tidy up");
  });

  test("a subagent's work nests under its call", async () => {
    const { chat } = await editor.fresh();
    await editor.model.script(
      calls("agent", { task: "count the shelves" }),
      { say: "Nine shelves." },
      { say: "There are nine." },
    );
    await editor.send("delegate");
    await editor.sees("There are nine.");
    await chat.locator(".tool > summary").click();
    await chat.locator(".nest").getByText("Nine shelves.").waitFor();
  });

  test("it follows the editor's themes, and /theme overrides them", async () => {
    const { chat, page } = await editor.fresh();
    const background = (element) => getComputedStyle(element).backgroundColor;
    const ours = () => chat.locator("body").evaluate(background);
    const seen = new Set();
    for (const theme of ["Light Modern", "Default High Contrast", "Dark Modern"]) {
      await editor.colourTheme(theme);
      await until(async () => (await ours()) === (await page.locator(".part.sidebar").evaluate(background)));
      seen.add(await ours());
    }
    assert.equal(seen.size, 3);

    editor.write("../home/.radian/themes/sand.json", JSON.stringify({ extends: "light", background: "#faf0dc" }));
    await editor.send("/theme sand");
    await until(async () => (await ours()) === "rgb(250, 240, 220)");
    editor.configure();
    await editor.restarting(() => editor.command("Radian: Restart Server"));
    assert(seen.has(await ours()));
  });

  test("every control has a name for screen readers", async () => {
    const { chat } = await editor.fresh();
    editor.write("named.txt", "a\n");
    await editor.model.script(
      calls("read", { path: "named.txt" }, { say: "```sh\nls\n```" }),
      calls("edit", { path: "named.txt", old_string: "a", new_string: "b" }),
      calls("ask", { question: "Which?", options: [{ label: "A" }, { label: "B" }], multiple: true }),
    );
    await editor.send("show everything");
    await chat.getByRole("alertdialog").waitFor();
    await chat.getByRole("button", { name: "Keep all" }).waitFor();
    const controls = (await chat.locator("body").ariaSnapshot()).match(
      /- (button|textbox|checkbox|link|img|alertdialog|log)\b.*/g,
    );
    assert(controls.length > 15, controls.join("\n"));
    assert.deepEqual(
      controls.filter((control) => !/^- \w+ "/.test(control)),
      [],
    );
  });
};
