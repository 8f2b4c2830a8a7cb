// Finds the server: the user's setting, then the one in the package, then PATH.
import { constants, promises as fs } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { LogOutputChannel } from "vscode";
import { pathKey, section, userValue } from "./settings";

const name = process.platform === "win32" ? "selfrepair.exe" : "selfrepair";

async function runnable(file: string): Promise<boolean> {
  try {
    await fs.access(file, constants.X_OK);
    return (await fs.stat(file)).isFile();
  } catch {
    return false;
  }
}

export async function findBinary(extensionPath: string, searchPath: string, log: LogOutputChannel): Promise<string> {
  const setting = `${section}.${pathKey}`;
  const chosen = userValue(pathKey);
  if (typeof chosen === "string" && chosen !== "") {
    const file = chosen.replace(/^~(?=[/\\])/, homedir);
    // A relative path would be looked up in the workspace, which a repository controls.
    if (!path.isAbsolute(file) || !(await runnable(file))) {
      throw new Error(`${setting} is ${chosen}, which is not the absolute path of a program; correct or clear it`);
    }
    log.info(`Using the server that ${setting} names: ${file}`);
    return file;
  }

  const bundled = path.join(extensionPath, "server", name);
  if (!(await runnable(bundled))) {
    // A package that was built on Windows has no file modes.
    await fs.chmod(bundled, 0o755).catch((error: unknown) => log.warn(`The bundled server cannot be used: ${String(error)}`));
  }
  if (await runnable(bundled)) {
    log.info(`${setting} is not set. Using the bundled server: ${bundled}`);
    return bundled;
  }

  for (const folder of searchPath.split(path.delimiter)) {
    const file = path.join(folder, name);
    if (path.isAbsolute(file) && (await runnable(file))) {
      log.info(`Using the server on PATH: ${file}`);
      return file;
    }
  }
  throw new Error(`there is no ${name} in the extension or on PATH; install the package for this platform, or set ${setting}`);
}
