// A person's visits to a room. cmd/radian-room/browser_test.go opens the room and scripts its agents.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, link, visit, pictures] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});

async function open(options) {
  const page = await browser.newPage(options);
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(link.split("#")[0]);
  await page.getByText("Open the invitation link").waitFor();
  await page.goto(link);
  await page.getByLabel("Your name").fill("Ada");
  await page.getByRole("button", { name: "Join" }).click();
  await page.locator("#composer").waitFor();
  assert.ok(!page.url().includes("#"), "the invitation is still in the address bar");
  return page;
}

const texts = (page) => page.locator(".text").allTextContents();
const shown = (page, text) => page.locator(".text", { hasText: text }).waitFor();

const visits = {
  async work() {
    const page = await open({
      viewport: { width: 390, height: 844 },
      deviceScaleFactor: 2,
      isMobile: true,
      hasTouch: true,
    });
    const say = async (text) => {
      await page.getByRole("textbox").fill(text);
      await page.getByRole("button", { name: "Send" }).tap();
      await page.waitForFunction(() => document.querySelector("textarea").value === "");
    };
    await say("Jobs vanish on restart. Can you fix that?");
    for (const card of ["On it 👌", "📋 Plan 1/3", "❓ Which database"]) await shown(page, card);
    await say("2");
    await shown(page, "Looks right");
    if (pictures) await page.screenshot({ path: `${pictures}/room-phone.png` });

    const markup = `<b>bold</b><img src=x onerror="document.title='ran'">${"x".repeat(200)}`;
    await say(markup);
    await shown(page, "<script>");
    const all = await texts(page);
    assert.ok(all.includes(markup));
    assert.equal(await page.locator(".text *:not(code, pre)").count(), 0);
    assert.equal(await page.title(), "Radian room");
    assert.ok(
      await page.evaluate(() => [document.body, document.querySelector("main")].every((e) => e.scrollWidth <= 390)),
    );

    await page.reload();
    await shown(page, "<script>");
    assert.deepEqual(await texts(page), all);
    await page.getByRole("button", { name: "@reviewer" }).tap();
    assert.equal(await page.getByRole("textbox").inputValue(), "@reviewer ");
  },

  async history() {
    const page = await open({ colorScheme: "dark" });
    const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => String(from + i));
    await shown(page, "210");
    assert.deepEqual(await texts(page), numbers(11, 210));
    await page.getByRole("button", { name: "更早的消息" }).click();
    await shown(page, /^1$/);

    // The stream breaks, and the first message is stored though its answer is lost.
    await page.route("**/api/stream*", (route) => route.abort());
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await page.getByText("正在重连").waitFor();
    await page.route("**/api/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.getByRole("textbox").fill("@Ada once");
    await page.keyboard.press("Enter");
    await page.getByText("无法连接房间").waitFor();
    await page.keyboard.press("Enter");
    await page.locator("#problem").waitFor({ state: "hidden" });
    await page.getByRole("textbox").fill("@Ada last");
    await page.keyboard.press("Enter");
    await page.unroute("**/api/stream*");
    await shown(page, "last");
    assert.deepEqual(await texts(page), [...numbers(1, 210), "@Ada once", "@Ada last"]);
  },
};

try {
  await visits[visit]();
} finally {
  await browser.close();
}
