// Works out the server's command line and environment.
import type { ExtensionContext, LogOutputChannel } from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import type { Python } from "./python";
import { shellPath } from "./shell";

/** The name of the API key in SecretStorage. */
export const keySecret = "apiKey";

export class Launcher {
  private key: string | undefined;

  constructor(
    private readonly context: ExtensionContext,
    private readonly python: Python,
    private readonly log: LogOutputChannel,
  ) {}

  async executable(): Promise<Executable> {
    this.key = await this.storedKey();
    return this.withKey(this.key);
  }

  /** The server as it would be started if this key were stored. */
  async withKey(key: string | undefined): Promise<Executable> {
    const [searchPath, interpreter] = await Promise.all([shellPath(this.log), this.optional("a Python interpreter", this.python.interpreter())]);
    const env = { ...process.env };
    // Windows has no login shell, and spells the variable differently.
    if (process.platform !== "win32") env.PATH = searchPath;
    if (interpreter) env.SELFREPAIR_PYTHON = interpreter;
    if (key) env.SELFREPAIR_API_KEY = key;
    this.log.info(`PATH: ${searchPath}`);
    this.log.info(`Python: ${interpreter ?? "none selected"}. API key: ${key ? "given" : "none stored"}.`);
    return { command: await findBinary(this.context.extensionPath, searchPath, this.log), args: ["lsp"], options: { env } };
  }

  /** Whether the stored key is no longer the one that the server was given. */
  async keyChanged(): Promise<boolean> {
    return (await this.storedKey()) !== this.key;
  }

  private storedKey(): PromiseLike<string | undefined> {
    return this.optional("the stored API key", this.context.secrets.get(keySecret));
  }

  /** The rules still work with a locked keyring or a broken Python extension. */
  private optional<T>(what: string, value: PromiseLike<T>): PromiseLike<T | undefined> {
    return value.then(undefined, (error: unknown) => {
      this.log.warn(`Doing without ${what}: ${String(error)}`);
      return undefined;
    });
  }
}
