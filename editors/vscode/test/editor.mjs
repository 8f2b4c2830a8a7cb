// What a scenario can do with the editor. What a user would do goes through the page; the rest through the helper extension.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { patience, write } from "./launch.mjs";

/** Waits until a check stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + patience; ; await setTimeout(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

const usualSettings = {
  "files.autoSave": "off",
  "selfrepair.trusted": true,
  "selfrepair.server.path": null,
  "selfrepair.adjust": null,
  "selfrepair.model.provider": null,
  "selfrepair.model.baseUrl": process.env.MODEL,
  "selfrepair.model.name": "scripted",
  "selfrepair.repair.onSave": null,
  "selfrepair.repair.maxAttempts": null,
};

export class Editor {
  scenario = "";
  #shots = 0;
  #restricted = true;
  #files = [];

  constructor({ page, dir, project, socket }) {
    Object.assign(this, { page, dir, project, socket });
    this.statusItem = page.locator('[id="selfrepair.selfrepair.status"]');
  }

  async helper(...call) {
    const request = http.request({ socketPath: this.socket, method: "POST", signal: AbortSignal.timeout(patience) });
    const [response] = await once(request.end(JSON.stringify(call)), "response");
    const { value, error } = await json(response);
    assert.ifError(error);
    return value;
  }

  async ready() {
    await this.status(/restricted/);
    await eventually(() => this.helper("command", "workbench.action.closeSidebar"));
  }

  async trustWorkspace() {
    if (!this.#restricted) return;
    await this.statusItem.click();
    await this.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust/ }).first().click();
    await this.statusItem.filter({ hasNotText: "restricted" }).waitFor();
    this.#restricted = false;
    await this.page.getByRole("button", { name: "Close Modal Editor" }).click();
  }

  /** Replaces the project's files. Each scenario names its own, so that no earlier diagnostic passes for a new one. */
  async arrange(files) {
    await this.page.keyboard.press("Escape");
    await this.helper("discard", this.#files);
    this.#files = Object.keys(files);
    write(this.project, files);
  }

  /** Starts a scenario in a trusted workspace, with the first of the files open. */
  async begin(files, settings = {}, workspaceSettings = {}) {
    await this.helper("configure", { ...usualSettings, ...settings });
    await this.helper("configure", { "selfrepair.repair.apply": null, ...workspaceSettings }, "workspace");
    await this.trustWorkspace();
    await this.helper("command", "selfrepair.cancelRepair"); // whatever a failed scenario left running
    await this.#runEnds();
    await this.arrange(files);
    await this.helper("open", this.#files[0]);
  }

  onDisk(name) {
    return fs.readFileSync(path.join(this.project, name), "utf8");
  }

  status(text) {
    return this.statusItem.filter({ hasText: text }).waitFor();
  }

  text(name, want) {
    return eventually(async () => assert.equal(await this.helper("text", name), want));
  }

  /** Waits until a file's diagnostics, as "source: message" lines, match. */
  diagnostics(name, want) {
    return eventually(async () => assert.match((await this.helper("diagnostics", name)).join("\n"), want));
  }

  /** Puts the cursor at the end of the line that has the text. */
  async goTo(text) {
    await this.page.locator(".editor-instance .view-line", { hasText: text }).first().click();
    await this.page.keyboard.press("End");
  }

  async lightbulb(line, title) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    // The menu is a snapshot, so one that opened a moment too early must be opened again.
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.goTo(line);
      await this.page.keyboard.press("Control+Period");
      await row.waitFor({ timeout: 5000 });
    });
    await this.shot("lightbulb");
    await this.page.keyboard.press("Enter");
  }

  async pick(label) {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  }

  async palette(title) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.pick(title);
  }

  async answer(prompt, text) {
    await this.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await this.press("Control+a", "Delete");
    await this.page.keyboard.insertText(text);
    await this.shot("question");
    await this.page.keyboard.press("Enter");
  }

  /** Waits for a notification, and clicks its button or link if one is named. */
  async notification(text, action) {
    const toast = this.page.locator(".notification-toast", { hasText: text }).first();
    await toast.waitFor();
    await this.shot("notification");
    if (action) await toast.getByText(action, { exact: true }).click();
  }

  /** Waits for a passing line in the status bar. */
  glance(text) {
    return this.page.locator(".statusbar-item", { hasText: text }).waitFor();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  notifications() {
    return this.page.locator(".notification-list-item-message").allTextContents();
  }

  #runEnds() {
    return this.statusItem.filter({ hasNotText: /working|review/ }).waitFor();
  }

  async expectNoComplaints() {
    await this.#runEnds();
    const complaints = this.page.locator(".notification-toast", { has: this.page.locator(".codicon-error, .codicon-warning") });
    assert.deepEqual(await complaints.filter({ hasText: /self-?repair/i }).allTextContents(), []);
  }

  async shot(step) {
    const folder = process.env.SELFREPAIR_TEST_SCREENSHOTS;
    if (!folder) return;
    await this.page.screenshot({ path: path.join(folder, `${String(++this.#shots).padStart(2, "0")}-${this.scenario}-${step}.png`) });
  }
}
