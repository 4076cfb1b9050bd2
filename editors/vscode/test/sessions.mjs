import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "./rig/model.mjs";
import { until } from "./rig/processes.mjs";

export default (editor) => {
  test("sessions run side by side, each with its own draft", async () => {
    const { chat, input, model, page } = await editor.fresh();
    const tab = (name) => chat.getByRole("navigation").getByRole("button", { name: new RegExp(`^(running )?${name}`) });
    await model.script({ say: "Slowly", hold: "slow" });
    await editor.send("the slow one");
    await editor.sees("Slowly");
    await editor.send("/context");
    await chat.getByRole("figure", { name: "Context" }).waitFor();
    await input.fill("a slow draft");
    await page.getByRole("button", { name: "New Session" }).click();
    await chat.getByText("What shall we work on?").waitFor();
    assert.equal(await input.inputValue(), "");
    await editor.turn("the quick one", { say: "Quickly." });

    await tab("the slow one").click();
    await editor.sees("Slowly");
    assert.equal(await input.inputValue(), "a slow draft");
    assert.doesNotMatch(await chat.getByRole("log").textContent(), /Quickly/);
    await chat.getByRole("figure", { name: "Context" }).waitFor();
    await model.release("slow");
    await editor.idle();
    await chat.getByRole("button", { name: "Close the quick one" }).click();
    await chat.getByRole("navigation").waitFor({ state: "hidden" });

    await editor.toggleView("Sessions");
    await editor.row("the quick one").click();
    await editor.sees("Quickly.");
    await editor.toggleView("Sessions");
    await chat.getByRole("button", { name: "Close the slow one" }).click();
  });

  test("each waiting session shows and answers its own card", async () => {
    const { chat, model, page } = await editor.fresh();
    const card = chat.getByRole("alertdialog");
    const ask = async (name) => {
      await model.script(calls("shell", { command: `touch ${name}.txt` }));
      await editor.send(`make ${name}`);
      await card.getByText(`${name}.txt`).waitFor();
    };
    const answer = async (name, button) => {
      await chat.getByRole("button", { name: `waiting make ${name}` }).click();
      await card.getByText(`${name}.txt`).waitFor();
      await model.script({ say: `Done with ${name}.` });
      await card.getByRole("button", { name: button }).click();
      await editor.sees(`Done with ${name}.`);
      await editor.idle();
    };
    await ask("left");
    await page.getByRole("button", { name: "New Session" }).click();
    await chat.getByText("What shall we work on?").waitFor();
    await ask("right");
    await answer("left", "Allow once");
    await answer("right", "Deny");
    assert.equal(editor.read("left.txt"), "");
    assert.throws(() => editor.read("right.txt"));
    await chat.getByRole("button", { name: "Close make left" }).click();
    await chat.getByRole("navigation").waitFor({ state: "hidden" });
  });

  test("/sessions is a picker that lists and does not switch", async () => {
    const { input } = await editor.fresh();
    await editor.turn("a session to find", { say: "Findable." });
    const wanted = await editor.session();
    await editor.fresh();
    await editor.send("/sessions findable");
    await editor.pick("a session to find");
    await editor.pick(/^Resume/);
    await until(async () => (await input.inputValue()) === `/resume ${wanted}`);
    assert.notEqual(await editor.session(), wanted);
    await editor.send(`/resume ${wanted}`);
    await editor.sees("Findable.");
  });

  test("older history pages in, and the view stays where the user scrolled", async () => {
    const { chat, model } = await editor.fresh();
    const log = chat.getByRole("log");
    const long = (word) => ({ say: `${word}\n\n`.repeat(60) });
    const finds = Array.from({ length: 210 }, (_, index) => ({ name: "find", args: { pattern: `*.${index}` } }));
    await editor.turn("the oldest message", { calls: finds }, { say: "Nothing found." });
    await editor.turn("a later message", long("later"));

    await editor.restarting(() => editor.command("Radian: Restart Server"));
    assert.equal(await log.getByText("the oldest message").count(), 0);
    await until(async () => {
      await log.evaluate((element) => (element.scrollTop = -element.scrollHeight));
      return (await log.getByText("the oldest message").count()) === 1;
    });

    await model.script(
      { say: "First part.", hold: "scroll", calls: [{ name: "find", args: { pattern: "*.none" } }] },
      long("more"),
    );
    await editor.send("go on");
    await editor.sees("First part.");
    const mark = log.getByText("a later message");
    await mark.scrollIntoViewIfNeeded();
    await mark.hover();
    const before = await mark.boundingBox();
    await model.release("scroll");
    await editor.idle();
    assert(Math.abs((await mark.boundingBox()).y - before.y) < 2);
  });

  test("a multi-root workspace offers a choice of folder (L03)", async () => {
    const { chat, model, page } = await editor.fresh();
    editor.write("../depot/where.txt", "in the depot\n");
    editor.cli("trust", "on", "--workspace", "../depot");
    editor.workspace(["shop", "depot"]);
    await page.getByRole("dialog").getByRole("button", { name: "Yes" }).click();
    await chat.getByRole("button", { name: "Folder: shop" }).click();
    await editor.pick("depot");
    await chat.getByRole("button", { name: "Folder: depot" }).waitFor();
    await editor.turn("where are we", calls("read", { path: "where.txt" }), { say: "The depot." });
    assert.match(await model.request("where are we"), /in the depot/);
    await chat.getByRole("button", { name: "Close where are we" }).click();
    await chat.getByRole("button", { name: "Folder: shop" }).waitFor();
  });
};
