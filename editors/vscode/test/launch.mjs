// Packages the extension, installs it in a new code-server, and opens that in Chromium.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

/** The longest wait for anything. It is generous, since a busy machine is no failure. */
export const patience = Number(process.env.SELFREPAIR_TEST_PATIENCE ?? 120) * 1000;

const userSettings = {
  "files.autoSave": "off",
  "files.enableTrash": false,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "workbench.startupEditor": "none",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "remote.autoForwardPorts": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "extensions.ignoreRecommendations": true,
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.quickSuggestions": { other: "off" },
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "terminal.integrated.gpuAcceleration": "off",
  // The trust scenario's check leaves its mark outside the project.
  "selfrepair.repair.sandbox": "off",
};

export function write(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
}

function address(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    server.stdout.on("data", (text) => {
      const found = /listening on (http:\S+)/.exec((output += text));
      if (found) resolve(found[1]);
    });
    server.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
  });
}

export async function launch(dir, atEnd) {
  const run = promisify(execFile);
  const at = (name) => path.join(dir, name);
  const [project, socket, vsix] = [at("shop"), at("helper.sock"), at("selfrepair.vsix")];
  write(dir, {
    "data/User/settings.json": JSON.stringify(userSettings),
    "shop/go.mod": "module shop\n",
    // A repository's try at trusting itself and choosing the program, the model and the spending.
    "shop/.vscode/settings.json": JSON.stringify({
      "selfrepair.trusted": true,
      "selfrepair.server.path": at("absent"),
      "selfrepair.model.name": "the-workspace's",
      "selfrepair.repair.onSave": "apply",
    }),
    // A talkative login shell. It adds its folder for the extension alone, not when VS Code reads the environment.
    shell: `#!/bin/sh
echo Welcome
case "$4" in *printenv*) PATH="$PATH:/from-login-shell" exec /bin/sh -c "$4" ;; esac
while [ "$1" = -i ] || [ "$1" = -l ]; do shift; done
exec /bin/sh "$@"
`,
  });
  fs.chmodSync(at("shell"), 0o755);
  for (const name of ["helper", "python"]) {
    fs.cpSync(path.join(import.meta.dirname, name), at(`extensions/${name}`), { recursive: true });
  }
  await run(process.execPath, [path.join(import.meta.dirname, "../scripts/package.mjs"), "--server", process.env.SERVER, "--out", vsix]);

  // conda's wrapper script garbles its arguments, so its node is started directly.
  const prefix = path.join(process.env.CODE_SERVER, "../..");
  const node = path.join(prefix, "bin/node");
  const args = [
    path.join(prefix, "share/code-server/out/node/entry.js"),
    ...["--config", at("config.yaml"), "--user-data-dir", at("data"), "--extensions-dir", at("extensions")],
    ...["--disable-telemetry", "--disable-update-check"],
  ];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", HELPER_SOCKET: socket, SHELL: at("shell"), XDG_DATA_HOME: at("data") };
  await run(node, [...args, "--install-extension", vsix], { env });
  const server = spawn(node, [...args, "--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  atEnd(async () => {
    if (server.exitCode === null) process.kill(-server.pid, "SIGKILL"); // its group has the extension host too
    await ended;
  });

  const listening = address(server);
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"], timeout: patience });
  atEnd(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1100, height: 640 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(patience);
  const url = await listening;
  await page.route((request) => request.protocol === "https:", (route) => route.abort()); // the workbench needs nothing from outside
  await page.goto(`${url}?folder=${encodeURIComponent(project)}`);
  return { page, dir, project, socket };
}
