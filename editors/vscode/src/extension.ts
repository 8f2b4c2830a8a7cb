// Wires the parts together. All repair logic is in the server.
import { type Disposable, type ExtensionContext, TextDocumentChangeReason, window, workspace } from "vscode";
import { type LanguageClient, MessageType, ShowMessageNotification, State } from "vscode-languageclient/node";
import { borrowQuickFixes } from "./borrow";
import { registerCommands } from "./commands";
import { forwardDiagnostics } from "./diagnostics";
import { Launcher } from "./launch";
import { complain, glance, opensSetting, tell } from "./messages";
import { askEditorModel } from "./model";
import { Previews } from "./preview";
import { Foreground } from "./progress";
import * as protocol from "./protocol";
import { Python } from "./python";
import { Reporter } from "./report";
import { Server } from "./server";
import { section } from "./settings";
import { StatusItem } from "./status";
import { offerRepairAfterBuilds } from "./tasks";

let active: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("Self-repair Server", { log: true });
  const status = new StatusItem();
  const reporter = new Reporter();
  const foreground = new Foreground();
  const previews = new Previews(foreground);
  const python = new Python(() => void server.restart());
  const launcher = new Launcher(context, python, log);

  function attach(client: LanguageClient): void {
    client.onNotification(protocol.status, (now) => status.show(now));
    client.onNotification(protocol.event, (event) => reporter.event(event));
    client.onNotification(protocol.result, (report) => reporter.result(report, foreground.busy));
    client.onRequest(protocol.preview, (preview, cancellation) => status.whileReviewing(previews.ask(preview, cancellation)));
    client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      const text = message.replace(/^Self-repair: /, "");
      if (type === MessageType.Info) glance(text);
      else tell(type === MessageType.Error ? "error" : "warning", text, { "Open Settings": opensSetting(section) });
    });
    client.onRequest(protocol.model, (request, cancellation) => askEditorModel(client, request, cancellation));
    client.onRequest(protocol.quickFixes, (request) => borrowQuickFixes(client, request));
    // The client also restarts a crashed server by itself, and the new one knows nothing.
    let forwarding: Disposable | undefined;
    client.onDidChangeState(({ newState }) => {
      forwarding?.dispose();
      previews.rejectAll();
      forwarding = newState === State.Running ? forwardDiagnostics(client) : undefined;
      status.show({ state: newState === State.Running ? "idle" : newState === State.Starting ? "starting" : "stopped" });
    });
  }

  const server: Server = new Server(
    {
      executable: () => {
        status.show({ state: "starting" });
        return launcher.executable();
      },
      attach,
      repair: (goal) => foreground.run(server, protocol.repairCommand, goal).catch(complain),
      failed: () => status.show({ state: "stopped" }),
    },
    log,
  );
  active = server;

  context.subscriptions.push(
    log,
    status,
    reporter,
    previews,
    python,
    registerCommands({ server, foreground, previews, reporter, launcher, secrets: context.secrets }),
    offerRepairAfterBuilds(),
    workspace.onDidChangeTextDocument(({ document, reason }) => {
      if (reason === TextDocumentChangeReason.Undo && document.uri.scheme === "file") server.undone(document.uri);
    }),
    workspace.onDidChangeConfiguration((change) => server.settingsChanged(change)),
    // Settings are shared between windows, so a key that another window replaces must go here too.
    context.secrets.onDidChange(() => server.restartIf(() => launcher.keyChanged())),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
  );
  if (workspace.isTrusted) void server.restart();
  else status.show({ state: "restricted" });
}

export function deactivate(): Promise<void> | undefined {
  return active?.stop();
}
