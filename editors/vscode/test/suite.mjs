// Drives the packaged extension in real VS Code against the real server. Starting
// the editor is the slow part, so all the tests share one, and run in order.
import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe } from "node:test";
import cards from "./cards.mjs";
import composer from "./composer.mjs";
import firstUse, { folder } from "./first-use.mjs";
import lifecycle from "./lifecycle.mjs";
import review from "./review.mjs";
import { Editor, missing } from "./rig/editor.mjs";
import sessions from "./sessions.mjs";
import textEditor from "./text-editor.mjs";
import transcript from "./transcript.mjs";
import views from "./views.mjs";

const absent = missing.length > 0 && `${missing.join(" and ")} not found on PATH; .ci/install sets them up`;
assert(!(absent && process.env.CI), absent);

describe("VS Code", { skip: absent }, () => {
  const editor = new Editor();
  let failures = 0;
  before(() => editor.start(folder));
  after(() => editor.stop());
  beforeEach(() => assert(failures < 3, "not run: earlier tests left the editor in an unknown state"));
  afterEach(async ({ name, passed }) => {
    if (passed === false && ++failures <= 3) console.log(`${name}: see ${await editor.evidence()}`);
    assert.deepEqual(editor.errors.splice(0), []);
  });
  for (const group of [firstUse, transcript, composer, cards, textEditor, review, views, sessions, lifecycle])
    group(editor);
});
