// The PATH that the user's terminal has, which an editor started from a dock may lack.
import { spawn } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";
import type { LogOutputChannel } from "vscode";

const patienceMs = 10_000;

function askShell(shell: string): Promise<string> {
  return new Promise((resolve, reject) => {
    // Start-up files may print anything, hence the marks. printenv reads the same in fish, where $PATH is a list.
    const child = spawn(shell, ["-i", "-l", "-c", "echo '<path>'; printenv PATH; echo '</path>'"], {
      cwd: homedir(),
      stdio: ["ignore", "pipe", "ignore"],
      detached: true, // an interactive shell must not take over the terminal that the editor was started from
      timeout: patienceMs,
      killSignal: "SIGKILL", // and it ignores SIGTERM
    });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const found = /<path>\n(.*)\n<\/path>/.exec((output += text))?.[1];
      if (found !== undefined) resolve(found);
    });
    const fail = () => reject(new Error("it printed none"));
    child.on("error", reject).on("close", fail);
    // Something that a start-up file left running may hold the pipe open for good.
    setTimeout(fail, patienceMs).unref();
  });
}

export async function shellPath(log: LogOutputChannel): Promise<string> {
  const { PATH: inherited = "", SHELL: shell } = process.env;
  if (process.platform === "win32" || !shell) return inherited;
  try {
    const login = (await askShell(shell)).split(path.delimiter);
    // What only the editor has was put there on purpose, like an activated virtualenv, so it stays in front.
    const extra = inherited.split(path.delimiter).filter((folder) => !login.includes(folder));
    return [...extra, ...login].filter(Boolean).join(path.delimiter);
  } catch (error) {
    log.warn(`Using the editor's PATH, since ${shell} gave none: ${String(error)}`);
    return inherited;
  }
}
