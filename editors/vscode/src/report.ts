// Tells how runs go: every step in an output channel, and the end in one line.
import { commands, type Disposable, window } from "vscode";
import { MessageType } from "vscode-languageclient/node";
import { type Actions, tell } from "./messages";
import type { Report, RunEvent } from "./protocol";

const glanceMs = 10_000;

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

  result({ type, message, result }: Report, asked: boolean): void {
    this.line(`[${result.outcome}] ${message}\n`);
    // A save is no reason for a pop-up, and whoever cancels knows that they did.
    if (!asked || result.outcome === "cancelled") {
      window.setStatusBarMessage(message, glanceMs);
      return;
    }
    const actions: Actions = {};
    if (result.reason === "no_model") {
      // The server's advice is about variables and files, and here a button does it.
      if (result.advice) message = message.replace(result.advice, "No rule fixes this, and no model is set up.");
      actions["Set Up a Model"] = () => commands.executeCommand("selfrepair.setUpModel");
    }
    if (result.runId) actions["Show Run"] = () => commands.executeCommand("selfrepair.showLastRun", result.runId);
    // Not first, since that button is highlighted as the thing to do.
    if (result.applied) actions.Undo = () => commands.executeCommand("selfrepair.undoRepair", result.runId);
    tell(type === MessageType.Error ? "error" : type === MessageType.Warning ? "warning" : "info", message, actions);
  }

  private line(text: string): void {
    this.output.appendLine(this.midLine ? `\n${text}` : text);
    this.midLine = false;
  }

  dispose(): void {
    this.output.dispose();
  }
}
