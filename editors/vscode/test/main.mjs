// Driven by editors/vscode_test.go. Prints the scenarios' names, then runs each one that is named on
// standard input and prints its failure, or "". All of it is JSON, one value a line.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { Editor } from "./editor.mjs";
import { launch } from "./launch.mjs";
import { scenarios } from "./scenarios.mjs";

const answer = (value) => console.log(JSON.stringify(value));
// Not Go's folder for the test, whose name is too long for a socket's.
const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "vscode-")));
const cleanUps = [() => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 10 })];

try {
  const editor = new Editor(await launch(dir, (cleanUp) => cleanUps.unshift(cleanUp)));
  await editor.ready();
  answer(Object.keys(scenarios));
  for await (const name of readline.createInterface({ input: process.stdin })) {
    editor.scenario = name;
    try {
      await scenarios[name](editor);
      await editor.shot("end");
      await editor.expectNoComplaints();
      answer("");
    } catch (error) {
      await editor.shot("failure");
      answer(`${error.stack}\nnotifications: ${JSON.stringify(await editor.notifications())}`);
    }
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
