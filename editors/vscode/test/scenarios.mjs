// Each scenario stands alone, except that "untrusted" must come first: a page is trusted only once.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { eventually } from "./editor.mjs";
import * as model from "./model.mjs";

const source = (line) => `package shop\n\nimport "fmt"\n\n// Show prints what an order costs.\nfunc Show(total int) {\n\t${line}\n}\n`;
const good = source("fmt.Println(total)");
const typo = source("fmt.Prinln(total)");
/** No rule mends this one. */
const mistyped = source("fmt.Println(total + true)");
const mend = (name) => model.reply("print the total alone", [name, "\tfmt.Println(total + true)", "\tfmt.Println(total)"]);

async function beginMistyped(editor, name, settings) {
  await editor.begin({ [name]: mistyped }, settings);
  await editor.diagnostics(name, /mismatched types/);
}

async function typeTypo(editor) {
  await editor.goTo("fmt.Println");
  for (const key of ["Shift+Home", "Delete"]) await editor.page.keyboard.press(key);
  await editor.page.keyboard.insertText("fmt.Prinln(total)");
}

async function previewShows(editor, text) {
  await editor.page.locator(".editor-group-container:not(.active) .view-line", { hasText: text }).first().waitFor();
}

/** An editor shows its buttons once it has the focus. */
async function focusPreview(editor) {
  await editor.page.getByRole("tab", { name: /Self-repair preview/ }).click();
}

async function typeAtEnd(editor, line, text) {
  await editor.goTo(line);
  await editor.page.keyboard.type(text);
}

function previewCloses(editor) {
  return eventually(async () => assert.doesNotMatch((await editor.helper("tabs")).join(), /Self-repair preview/));
}

export const scenarios = {
  async untrusted(editor) {
    const mark = path.join(editor.dir, "ran");
    const command = `echo "$PATH $SELFREPAIR_PYTHON" > '${mark}'`;
    await editor.arrange({ "trust.go": typo, ".selfrepair.toml": `[[check]]\ncommand = ${JSON.stringify(command)}\n` });
    await editor.helper("open", "trust.go");
    await editor.palette("Self-repair: Repair the Project");
    await editor.notification("nothing runs until you trust");
    assert.deepEqual(fs.readdirSync(process.env.SELFREPAIR_HOME), []);
    await editor.helper("command", "notifications.clearAll");

    // The server asks although the workspace's settings say "trusted".
    await editor.trustWorkspace();
    await editor.notification("Do you trust this folder?", "Not now");
    await editor.status(/not trusted/);

    // A command asks again, and its question leaves the screen unanswered, as when it fades.
    await editor.palette("Self-repair: Repair the Project");
    await editor.notification("Do you trust this folder?");
    await editor.helper("command", "notifications.hideToasts");
    await editor.page.locator(".notification-toast").waitFor({ state: "hidden" });
    await editor.status(/not trusted/);
    assert.ok(!fs.existsSync(mark));

    await editor.statusItem.click();
    await editor.notification("Do you trust this folder?", "Trust");
    await eventually(() => assert.match(fs.readFileSync(mark, "utf8"), /:\/from-login-shell \/selected\/bin\/python\n/));
  },

  async lightbulb(editor) {
    await editor.begin({ "order.go": typo });
    await editor.diagnostics("order.go", /^selfrepair: .*Prinln/);
    await editor.status(/1 problem/);
    await editor.lightbulb("Prinln", "Self-repair");
    await editor.text("order.go", good);
    await editor.glance(/Prinln → Println.* passed .*go build.* no tokens/);
    await eventually(async () => assert.deepEqual(await editor.notifications(), []));
    await editor.palette("Self-repair: Show the Last Run");
    await editor.page.locator(".view-line", { hasText: /\+\s+fmt.Println/ }).waitFor();
  },

  async borrowed_fix(editor) {
    const lua = (test) => `local n = ...\nreturn "😀é" ${test} n\n`;
    const settings = `[[check]]
name = "luac"
stage = "build"
command = "luac5.4 -p tax.lua"
reader = "errorformat"
errorformat = ["luac5.4: %f:%l: %m"]
`;
    await editor.begin({ "tax.lua": lua("!="), ".selfrepair.toml": settings });
    await editor.diagnostics("tax.lua", /^selfrepair: /);
    await editor.helper("offer", "tax.lua", 2, "!=", "~=");
    await editor.diagnostics("tax.lua", /^linter: unexpected !=$/);
    await editor.palette("Self-repair: Repair This File");
    await editor.glance(/Use ~=.* passed luac.* no tokens/);
    await editor.text("tax.lua", lua("~="));
  },

  async undo(editor) {
    await editor.begin({ "undo.go": typo });
    await editor.palette("Self-repair: Repair This File");
    await editor.text("undo.go", good);
    await editor.glance("Prinln → Println");
    await editor.palette("Self-repair: Undo the Last Repair");
    await editor.text("undo.go", typo);
    await editor.glance("undid");
    await editor.diagnostics("undo.go", /Prinln/);
  },

  async unopened_file(editor) {
    await editor.begin({ "open.go": "package shop\n", "closed.go": typo });
    await editor.palette("Self-repair: Repair the Project");
    await editor.text("closed.go", good);
    await eventually(async () => assert.deepEqual(await editor.helper("tabs"), ["open.go", "closed.go*"]));
    await editor.notification("not saved: closed.go", "Save All");
    await eventually(() => assert.equal(editor.onDisk("closed.go"), good));
    await editor.diagnostics("closed.go", /^$/);
    await editor.palette("Self-repair: Run All Checks");
    await editor.glance("found no problems");
  },

  // The preview is the workspace's wish, which counts because it tightens.
  async preview_rejected(editor) {
    await editor.begin({ "reject.go": typo }, {}, { "selfrepair.repair.apply": "preview" });
    const answers = [
      () => editor.notification("Accept or Reject", "Reject"),
      () => focusPreview(editor).then(() => editor.helper("command", "workbench.action.closeActiveEditor")),
    ];
    for (const reject of answers) {
      await editor.palette("Self-repair: Repair This File");
      await previewShows(editor, "fmt.Println(total)");
      await reject();
      await previewCloses(editor);
      await editor.glance("not applied");
      await editor.status(/problem/);
      assert.equal(await editor.helper("text", "reject.go"), typo);
      await editor.helper("command", "notifications.clearAll");
    }
  },

  async preview_accepted(editor) {
    const tax = (type) => `package shop\n\nfunc taxed(total ${type}) ${type} {\n\treturn total * 2\n}\n`;
    await editor.begin({ "accept.go": source("fmt.Println(taxed(total) + true)"), "tax.go": tax("bool") });
    await model.script(
      model.reply(
        "tax a number",
        ["accept.go", "\tfmt.Println(taxed(total) + true)", "\tfmt.Println(taxed(total))"],
        ["tax.go", "func taxed(total bool) bool {", "func taxed(total int) int {"],
      ),
    );
    await editor.palette("Self-repair: Repair the Project");
    await previewShows(editor, "taxed(total int)");
    await editor.notification("Accept or Reject");
    await editor.status(/review/);
    assert.match(await editor.helper("text", "accept.go"), /\+ true/);
    await focusPreview(editor);
    await editor.page.getByRole("button", { name: "Compare Side by Side" }).click();
    await editor.page.locator(".monaco-diff-editor .modified .view-line", { hasText: "taxed(total)" }).first().waitFor();
    await editor.page.getByRole("button", { name: "Accept the Repair" }).click();
    await editor.text("accept.go", source("fmt.Println(taxed(total))"));
    await editor.text("tax.go", tax("int"));
    await editor.glance(/tax a number.*1280 tokens/);
    await previewCloses(editor);
  },

  async preview_file_by_file(editor) {
    await editor.begin({ "kept.go": typo, "left.go": typo.replaceAll("Show", "Tell") }, {}, { "selfrepair.repair.apply": "preview" });
    await editor.palette("Self-repair: Repair the Project");
    await editor.notification("Accept or Reject", "Choose Files");
    await editor.pick("left.go");
    await editor.page.locator(".quick-input-count", { hasText: "1 Selected" }).waitFor();
    await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await editor.text("kept.go", good);
    await editor.glance(/a part of the patch.*still failing: left.go/);
    await editor.diagnostics("left.go", /Prinln/);
  },

  async typing_as_a_preview_opens(editor) {
    await editor.begin({ "focus.go": mistyped }, {}, { "selfrepair.repair.apply": "preview" });
    await model.script({ ...mend("focus.go"), hold: true });
    await editor.palette("Self-repair: Repair This File");
    await model.held();
    await typeAtEnd(editor, "Show prints", " In");
    await model.release();
    await editor.notification("Accept or Reject");
    await editor.page.keyboard.type(" cents.");
    await editor.text("focus.go", mistyped.replace("costs.", "costs. In cents."));
    await editor.notification("Accept or Reject", "Accept");
    await editor.text("focus.go", good.replace("costs.", "costs. In cents."));
  },

  async half_typed_code_during_a_repair(editor) {
    await beginMistyped(editor, "half.go");
    await model.script({ ...mend("half.go"), hold: true });
    await editor.palette("Self-repair: Repair This File");
    await model.held();
    await typeAtEnd(editor, "import", "; const unit =");
    await editor.text("half.go", mistyped.replace('"fmt"', '"fmt"; const unit ='));
    await model.release();
    await editor.page.locator(".notification-toast", { hasText: "waits for you" }).waitFor();
    await editor.page.keyboard.type(" 100");
    await editor.text("half.go", good.replace('"fmt"', '"fmt"; const unit = 100'));
  },

  async mended_by_hand(editor) {
    await beginMistyped(editor, "hand.go");
    await editor.goTo("total + true");
    await editor.press("ArrowLeft", ...Array.from(" + true", () => "Backspace"));
    await editor.text("hand.go", good);
    await editor.diagnostics("hand.go", /^$/);
    assert.equal(editor.onDisk("hand.go"), mistyped);
  },

  async failing_test_after_a_save(editor) {
    const test = 'package shop\n\nimport "testing"\n\nfunc TestShow(t *testing.T) {\n\tt.Error("too dear")\n}\n';
    await editor.begin({ "show.go": good, "show_test.go": test });
    await editor.palette("Self-repair: Run All Checks");
    await editor.diagnostics("show_test.go", /too dear$/);
    await typeAtEnd(editor, "Show prints", " In cents.");
    await editor.press("Control+s");
    await editor.diagnostics("show_test.go", /too dear \(not run since your last change\)$/);
  },

  async stop_at_a_limit(editor) {
    await beginMistyped(editor, "limit.go", { "selfrepair.repair.maxAttempts": 1 });
    await model.script(model.reply("guess", ["limit.go", "\tfmt.Println(total + true)", "\tfmt.Println(total + tax)"]), mend("limit.go"));
    await editor.palette("Self-repair: Repair This File");
    await editor.notification("(repair.maxAttempts)");
    await editor.page.getByRole("button", { name: "Open the Setting" }).waitFor();
    assert.doesNotMatch((await editor.notifications()).join(), /--|selfrepair runs/);
    await editor.notification("maxAttempts", "Go On");
    await editor.text("limit.go", good);
  },

  async unchecked_source(editor) {
    await editor.begin({ "read.go": good, "unread.rb": "puts 1\n" });
    await editor.status(/\.rb not checked/);
  },

  async restart_during_a_repair(editor) {
    await beginMistyped(editor, "restart.go");
    await model.script({ ...mend("restart.go"), hold: true }, mend("restart.go"));
    await editor.palette("Self-repair: Repair This File");
    await model.held();
    await editor.palette("Self-repair: Restart the Server");
    await editor.status(/1 problem/);
    assert.deepEqual(await editor.notifications(), []);
    await editor.palette("Self-repair: Repair This File");
    await editor.text("restart.go", good);
  },

  async cancel(editor) {
    await beginMistyped(editor, "cancel.go");
    await model.script({ ...mend("cancel.go"), hold: true });
    await editor.lightbulb("total + true", "Self-repair");
    await model.held();
    await editor.helper("command", "selfrepair.showOutput");
    await editor.page.locator(".panel .view-line", { hasText: '{"summary":"print the to' }).waitFor();
    await editor.notification("attempt 1", "Cancel");
    await editor.glance("cancelled");
    assert.equal(await editor.helper("text", "cancel.go"), mistyped);
  },

  async typing_during_a_repair(editor) {
    await beginMistyped(editor, "typing.go");
    await model.script({ ...mend("typing.go"), hold: true });
    await editor.goTo("total + true");
    await editor.palette("Self-repair: Repair Here");
    await model.held();
    await editor.goTo("Show prints");
    await editor.page.keyboard.type(" In cents.");
    await editor.text("typing.go", mistyped.replace("costs.", "costs. In cents."));
    await model.release();
    await editor.text("typing.go", good.replace("costs.", "costs. In cents."));
    assert.equal(JSON.parse((await model.requests()).at(-1).Body).model, "scripted");
  },

  // The workspace's settings ask for "apply", which only the user may.
  async on_save_suggest(editor) {
    await editor.begin({ "cart.go": good });
    await typeTypo(editor);
    await editor.page.keyboard.press("Control+s");
    await editor.status(/fix ready/);
    assert.equal(await editor.helper("text", "cart.go"), typo);
    await editor.lightbulb("Prinln", "Self-repair: Prinln → Println");
    await editor.text("cart.go", good);
  },

  async finish_a_change(editor) {
    const calls = (first, second) => `package shop\n\nfunc Close(n int) {\n\tpost(${first})\n\tpost(${second})\n}\n`;
    const before = calls('"sale", n', '"fee", 2');
    await editor.begin({ "post.go": "package shop\n\nfunc post(memo string, cents int) {}\n", "till.go": before });
    await editor.palette("Self-repair: Run All Checks");
    await editor.glance("found no problems");
    await editor.goTo("func post");
    for (const key of ["Shift+Home", "Delete"]) await editor.page.keyboard.press(key);
    await editor.page.keyboard.insertText("func post(cents int, memo string) {}");
    await editor.page.keyboard.press("Control+s");
    await editor.status(/fix ready/);
    await editor.lightbulb("func post", "Self-repair: update 2 calls of post");
    await editor.text("till.go", calls('n, "sale"', '2, "fee"'));
    await editor.palette("Self-repair: Undo the Last Repair");
    await editor.text("till.go", before);
  },

  async on_save_apply(editor) {
    await editor.begin({ "apply.go": good }, { "selfrepair.repair.onSave": "apply" });
    await typeTypo(editor);
    await editor.page.keyboard.press("Control+s");
    await editor.text("apply.go", good);
    await editor.glance("Prinln → Println");
    assert.deepEqual(await editor.notifications(), []);

    // One key makes the same typo again, and leaves the very text that an undo would.
    await editor.goTo("fmt.Println");
    await editor.press(...Array.from("ln(total)", () => "ArrowLeft"), "Backspace");
    await editor.text("apply.go", typo);
    await editor.press("Control+s");
    await editor.text("apply.go", good);

    await editor.status(/^\s*Self-repair\s*$/);
    await editor.press("Control+z", "Control+s");
    await editor.status(/fix ready/);
    assert.equal(await editor.helper("text", "apply.go"), typo);
  },

  async auto_save_on_a_change_of_focus(editor) {
    await editor.begin({ "away.go": good }, { "selfrepair.repair.onSave": "apply", "files.autoSave": "onFocusChange" });
    await typeTypo(editor);
    await editor.press("Control+Shift+m");
    await editor.diagnostics("away.go", /Prinln/);
    await editor.status(/fix ready/);
    assert.equal(editor.onDisk("away.go"), typo);
    assert.equal(await editor.helper("text", "away.go"), typo);
  },

  async timed_auto_save(editor) {
    await editor.begin({ "timed.go": good }, { "selfrepair.repair.onSave": "apply", "files.autoSave": "afterDelay" });
    await typeTypo(editor);
    await editor.diagnostics("timed.go", /Prinln/);
    await editor.status(/fix ready/);
    assert.equal(editor.onDisk("timed.go"), typo);
    assert.equal(await editor.helper("text", "timed.go"), typo);
  },

  async other_source(editor) {
    await editor.begin({ "lint.go": typo });
    await editor.diagnostics("lint.go", /^selfrepair: /);
    await editor.helper("lint", "lint.go", 7, "undefined: fmt.Prinln");
    await editor.diagnostics("lint.go", /^linter: undefined: fmt.Prinln$/);
    await editor.lightbulb("Prinln", "Self-repair");
    await editor.text("lint.go", good);
    await editor.glance("Prinln → Println");

    // No check sees this one, so it is previewed however small its fix.
    await editor.helper("lint", "lint.go", 7, "an amount needs its unit");
    await model.script(model.reply("name the unit", ["lint.go", "\tfmt.Println(total)", '\tfmt.Println(total, "cents")']));
    await editor.palette("Self-repair: Repair This File");
    await editor.notification(/Accept or Reject.*unverified/i, "Accept");
    await editor.text("lint.go", source('fmt.Println(total, "cents")'));
  },

  async failed_build_task(editor) {
    const task = { label: "compile", type: "process", command: "go", args: ["build", "./..."], group: { kind: "build", isDefault: true }, problemMatcher: [] };
    await editor.begin({ "task.go": typo, ".vscode/tasks.json": JSON.stringify({ version: "2.0.0", tasks: [task] }) });
    await eventually(async () => assert.equal((await editor.helper("setting", "tasks.tasks"))?.length, 1));
    await editor.helper("command", "workbench.action.tasks.build");
    await editor.notification('the task "compile" failed', "Repair the Project");
    await editor.text("task.go", good);
  },

  async set_up_a_server(editor) {
    await beginMistyped(editor, "key.go", { "selfrepair.model.name": null, "selfrepair.model.baseUrl": null });
    await editor.palette("Self-repair: Repair This File");
    await editor.notification("no model is set up", "Set Up a Model");
    await editor.pick("Another server");
    await editor.answer("URL", process.env.MODEL);
    await editor.answer("API key", "key-from-the-picker");
    await model.script({ text: "ready" }, mend("key.go"));
    await editor.pick("listed");
    await editor.glance("listed will be asked");
    await editor.palette("Self-repair: Repair This File");
    await editor.text("key.go", good);
    const { Header, Body } = (await model.requests()).at(-1);
    assert.deepEqual([Header.Authorization, JSON.parse(Body).model], [["Bearer key-from-the-picker"], "listed"]);
    assert.doesNotMatch(JSON.stringify(await editor.helper("setting", "selfrepair")), /key-from-the-picker/);
  },

  async set_up_with_mistakes_and_escapes(editor) {
    await editor.begin({ "escape.go": good });
    const steps = [
      () => editor.pick("Another server"),
      () => editor.answer("URL", process.env.MODEL),
      () => editor.answer("API key", "never-stored"),
      () => editor.pick("Another name"),
    ];
    const questions = ["needs no key", "The server's URL", "The API key", "Another name", "The model's name"];
    const widget = editor.page.locator(".quick-input-widget");
    for (const [count, question] of questions.entries()) {
      await editor.palette("Self-repair: Set Up a Model");
      for (const step of steps.slice(0, count)) await step();
      await widget.getByText(question).first().waitFor();
      await editor.press("Escape");
      await widget.waitFor({ state: "hidden" });
    }

    const keys = [];
    const locked = http.createServer((request, response) => {
      keys.push(request.headers.authorization);
      response.writeHead(401).end('{"error": "bad key"}');
    });
    await once(locked.listen(0, "127.0.0.1").unref(), "listening");
    await editor.palette("Self-repair: Set Up a Model");
    await steps[0]();
    await editor.answer("URL", "localhost");
    await editor.answer("starts with http", `http://127.0.0.1:${locked.address().port}`);
    await editor.answer("API key", "");
    await editor.notification(/listing the models failed.*401/, "Change My Answers");
    locked.close();
    assert.deepEqual(keys, [undefined]); // not the key that is stored for another endpoint
    for (const step of steps.slice(1)) await step();
    await model.script({ status: 404, text: '{"error": "unknown model"}' });
    await editor.answer("name", "misspelt");
    await editor.notification(/trying misspelt failed.*does not know the model/);
    await editor.helper("command", "notifications.clearAll");
    assert.equal(await editor.helper("setting", "selfrepair.model.name"), "scripted");
  },

  async editor_model(editor) {
    await beginMistyped(editor, "lm.go");
    await editor.helper("scriptModel", mend("lm.go").text);
    await editor.palette("Self-repair: Set Up a Model");
    await editor.page.getByText("needs no key").waitFor();
    await editor.shot("picker");
    await editor.pick("Use my editor's model");
    await editor.pick("Test Model");
    await editor.glance("test-model will be asked");
    await editor.palette("Self-repair: Repair This File");
    await editor.text("lm.go", good);
    assert.match((await editor.helper("prompts")).join(), /mismatched types/);
  },

  async adjusted_check(editor) {
    const tagged = `//go:build extra\n\n${typo}`;
    await editor.begin({ "plain.go": "package shop\n", "tagged.go": tagged }, { "selfrepair.adjust": [{ name: "go", flags: ["-tags=extra"] }] });
    await editor.diagnostics("tagged.go", /Prinln/);
  },

  async hostile_names(editor) {
    const label = "\u001b[31m[run](command:workbench.action.closePanel)";
    const task = { label, type: "process", command: "false", group: { kind: "build", isDefault: true }, problemMatcher: [] };
    await editor.begin({ "names.go": good, ".vscode/tasks.json": JSON.stringify({ version: "2.0.0", tasks: [task] }) });
    await eventually(async () => assert.equal((await editor.helper("setting", "tasks.tasks"))?.[0]?.label, label));
    await editor.helper("command", "workbench.action.tasks.build");
    await editor.notification('the task "[run] (command:workbench.action.closePanel)" failed');
    await editor.helper("command", "notifications.clearAll");
  },

  async two_previews(editor) {
    const server = path.join(editor.dir, "two-previews");
    fs.writeFileSync(server, `#!/bin/sh\nexec '${process.execPath}' '${fileURLToPath(new URL("previews.mjs", import.meta.url))}'\n`, { mode: 0o755 });
    await editor.begin({ "two.go": good });
    await editor.helper("configure", { "selfrepair.server.path": server });
    for (const [text, button] of [["first fix", "Accept the Repair"], ["second fix", "Reject the Repair"]]) {
      await previewShows(editor, text);
      await editor.status(/review/);
      await focusPreview(editor);
      await editor.page.getByRole("button", { name: button }).click();
    }
    await editor.glance("answers: true, false");
    await previewCloses(editor);
    await editor.helper("configure", { "selfrepair.server.path": null });
  },

  async pause_and_server_path(editor) {
    await editor.begin({ "pause.go": typo });
    await editor.palette("Self-repair: Pause or Resume");
    await editor.status(/paused/);
    await editor.helper("configure", { "selfrepair.server.path": "selfrepair" });
    await editor.notification("not the absolute path of a program");
    await editor.status(/stopped/);
    await editor.helper("command", "notifications.clearAll");
    await editor.palette("Self-repair: Repair This File");
    await editor.notification("the server is not running", "Restart It");
    await editor.notification("not the absolute path of a program");
    await editor.helper("command", "notifications.clearAll");
    await editor.helper("configure", { "selfrepair.server.path": process.env.SERVER });
    await editor.status(/1 problem/);
  },
};
