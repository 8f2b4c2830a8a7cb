// Starts and stops the language server, and keeps it told of the settings.
import { CancellationTokenSource, type ConfigurationChangeEvent, type LogOutputChannel, Uri, workspace } from "vscode";
import {
  DidChangeConfigurationNotification,
  ErrorCodes,
  type Executable,
  ExecuteCommandRequest,
  type InitializeParams,
  LanguageClient,
  LSPErrorCodes,
  ResponseError,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { isBorrowing } from "./borrow";
import { Curable, describe, opensSetting, runs, tell } from "./messages";
import * as protocol from "./protocol";
import { pathKey, section, userSettings, workspaceSettings } from "./settings";

class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { selfrepair: protocol.capabilities };
  }
}

/** Whether a request failed only because it was cancelled, or the server was stopped under it. */
export function wasCutOff(error: unknown): boolean {
  const codes: number[] = [LSPErrorCodes.RequestCancelled, ErrorCodes.PendingResponseRejected];
  return error instanceof ResponseError && codes.includes(error.code);
}

/** Throws in Restricted Mode. */
export function needTrust(): void {
  if (!workspace.isTrusted) throw new Curable("nothing runs until you trust the workspace", { "Manage Trust": runs("workbench.trust.manage") });
}

export interface Hooks {
  executable(): Promise<Executable>;
  /** Adds handlers to a client that is about to start. */
  attach(client: LanguageClient): void;
  /** Runs the lightbulb's command. */
  repair(goal: protocol.Goal): Promise<unknown>;
  failed(): void;
}

export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops happen one after another. */
  private changes = Promise.resolve();

  constructor(
    private readonly hooks: Hooks,
    private readonly log: LogOutputChannel,
  ) {}

  /** Starts the server anew. `meanwhile` runs when there is none. */
  restart(meanwhile?: () => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      await this.end();
      await meanwhile?.();
      if (workspace.isTrusted) await this.begin();
    });
  }

  /** Restarts if `outdated` holds once any start that is under way has ended. */
  async restartIf(outdated: () => Promise<boolean>): Promise<void> {
    await this.changes;
    if (await outdated()) await this.restart();
  }

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.end());
  }

  /** Waits for a start that is under way, and throws if there is no server after it. */
  async running(): Promise<LanguageClient> {
    await this.changes;
    needTrust();
    if (!this.client?.isRunning()) throw new Curable("the server is not running", { "Restart It": runs("selfrepair.restart") });
    return this.client;
  }

  async execute<T>(command: string, argument: object = {}): Promise<T> {
    const client = await this.running();
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] })) as T;
  }

  /** Tells of an undo, which the text alone cannot tell from the same mistake made again. */
  undone(file: Uri): void {
    // The client's own listener must first have seen the change, so that it sends that before this.
    setTimeout(() => {
      const client = this.client;
      if (client?.isRunning()) client.sendNotification(protocol.undone, { uri: client.code2ProtocolConverter.asUri(file) }).catch(() => {});
    });
  }

  async settingsChanged(change: ConfigurationChangeEvent): Promise<void> {
    if (!change.affectsConfiguration(section)) return;
    if (change.affectsConfiguration(`${section}.${pathKey}`)) return this.restart();
    await this.changes;
    const client = this.client;
    if (!client?.isRunning()) return;
    await client.sendNotification(protocol.options, { options: userSettings() });
    // With no settings in it, the server asks for each folder's.
    await client.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    return (this.changes = this.changes.then(change).catch((error: unknown) => {
      this.log.error(describe(error));
      this.hooks.failed();
      tell("error", describe(error), {
        "Open Settings": opensSetting(section),
        "Show Log": () => this.log.show(),
      });
    }));
  }

  private async begin(): Promise<void> {
    this.client = new Client(section, "Self-repair", await this.hooks.executable(), {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: userSettings,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: (command, args, next): unknown =>
          command === protocol.repairCommand ? this.hooks.repair(args[0] as protocol.Goal) : next(command, args),
        provideCodeActions: (document, range, context, token, next) =>
          isBorrowing(document.uri, range) ? [] : next(document, range, context, token),
        workspace: {
          configuration: ({ items }) => items.map(({ scopeUri }) => workspaceSettings(scopeUri ? Uri.parse(scopeUri) : undefined)),
          handleApplyEdit: async (params, next) => {
            const answer = await next(params, new CancellationTokenSource().token);
            // The client holds changes back until it next sends something. Without this, a file that the edit
            // opened would be checked with its old text, and keep the error. Servers ignore unknown "$/" methods.
            await this.client?.sendNotification("$/flush", {});
            return answer;
          },
        },
      },
    });
    this.hooks.attach(this.client);
    await this.client.start();
  }

  private async end(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that hangs or has crashed must not stand in the way of the next.
    await client?.dispose().catch((error: unknown) => this.log.warn(`The server did not stop cleanly: ${describe(error)}`));
  }
}
