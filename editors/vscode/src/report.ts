// Tells how runs go: every step in an output channel, and the end in one line.
import { type Disposable, Uri, window, workspace } from "vscode";
import { MessageType } from "vscode-languageclient/node";
import { type Actions, glance, opensSetting, runs, tell } from "./messages";
import { repairCommand, type Report, type RunEvent } from "./protocol";
import { section } from "./settings";

/** The buttons of a run that stopped short. The first is highlighted as the thing to do. */
function waysOn({ result: { runId, outcome, reason }, root, setting, resumable }: Report): Actions {
  const actions: Actions = {};
  const goOn = (intent?: string) => runs(repairCommand, { uri: root, runId, intent })();
  if (reason === "ambiguous") {
    actions["Say What I Want"] = async () => {
      const intent = await window.showInputBox({ title: "Self-repair", prompt: "What should the code do?", ignoreFocusOut: true });
      if (intent) await goOn(intent);
    };
  } else if (resumable) {
    actions[outcome === "conflict" ? "Try Again" : "Go On"] = () => goOn();
  }
  if (setting === "model.name" || setting === "model.baseUrl") actions["Set Up a Model"] = runs("selfrepair.setUpModel");
  else if (setting) actions["Open the Setting"] = opensSetting(`${section}.${setting}`);
  if (runId) actions["Show Run"] = runs("selfrepair.showLastRun", runId);
  return actions;
}

/** Says which of the changed files are unsaved and out of sight, since the user's own build does not see the change. */
export function offerToSave(files: { uri: string }[]): void {
  const changed = new Set(files.map(({ uri }) => Uri.parse(uri).toString()));
  const unsaved = () => workspace.textDocuments.filter(({ uri, isDirty }) => isDirty && changed.has(uri.toString()));
  const hidden = unsaved().filter(
    (document) =>
      !window.visibleTextEditors.some((editor) => editor.document === document) &&
      workspace.getConfiguration("files", document).get("autoSave") !== "afterDelay",
  );
  if (hidden.length === 0) return;
  const names = hidden.slice(0, 3).map(({ uri }) => workspace.asRelativePath(uri));
  const more = hidden.length > names.length ? ` and ${hidden.length - names.length} more` : "";
  tell("info", `changed but not saved: ${names.join(", ")}${more}`, {
    "Save All": () => Promise.all(unsaved().map((document) => document.save())),
  });
}

export class Reporter implements Disposable {
  private readonly output = window.createOutputChannel("Self-repair");
  private midLine = false;

  show(): void {
    this.output.show(true);
  }

  event({ kind, payload }: RunEvent): void {
    switch (kind) {
      case "data":
        this.output.append(payload.text);
        this.midLine = !payload.text.endsWith("\n");
        break;
      case "phase":
        this.line(payload.attempt > 0 ? `[${payload.phase}, attempt ${payload.attempt}]` : `[${payload.phase}]`);
        break;
      case "running":
        if (payload.diff) {
          this.line(`[not verified yet; ${payload.check} is running]\n${payload.diff}`);
        }
        break;
      case "build":
        this.line(`[${payload.success ? "passed" : "failed"}] ${payload.message}`);
    }
  }

  result(report: Report, asked: boolean): void {
    const { type, message, result, files } = report;
    this.line(`[${result.outcome}] ${message}\n`);
    if (result.applied) offerToSave(files);
    // A success asks for nothing, a save is no reason for a pop-up, and whoever cancels or rejects knows that they did.
    if (!asked || type === MessageType.Info) glance(message);
    else tell(type === MessageType.Error ? "error" : "warning", message, waysOn(report));
  }

  private line(text: string): void {
    this.output.appendLine(this.midLine ? `\n${text}` : text);
    this.midLine = false;
  }

  dispose(): void {
    this.output.dispose();
  }
}
