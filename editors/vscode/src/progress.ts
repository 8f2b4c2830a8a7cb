// Runs a long command under a notification of our own: one that the server starts hides its Cancel button.
import { randomUUID } from "node:crypto";
import { commands, type Progress, ProgressLocation, window } from "vscode";
import { ExecuteCommandRequest, WorkDoneProgress, WorkDoneProgressCancelNotification } from "vscode-languageclient/node";
import { tell } from "./messages";
import type { Goal } from "./protocol";
import type { Server } from "./server";

export class Foreground {
  private progress: Progress<{ message: string }> | undefined;

  /** Whether the user is waiting for a command. */
  get busy(): boolean {
    return this.progress !== undefined;
  }

  /** Replaces the notification's text. */
  say(message: string): void {
    this.progress?.report({ message });
  }

  /** Returns the command's result, or nothing if it was turned away or failed on being cancelled. */
  async run<T>(server: Server, command: string, goal: Goal): Promise<T | undefined> {
    const client = await server.running();
    if (this.busy) {
      tell("info", "another run is under way; let it finish or cancel it first", {
        "Cancel It": () => commands.executeCommand("selfrepair.cancelRepair"),
      });
      return undefined;
    }
    const options = { location: ProgressLocation.Notification, title: "Self-repair", cancellable: true };
    return window.withProgress(options, async (progress, cancellation) => {
      this.progress = progress;
      const token = randomUUID();
      const listeners = [
        client.onProgress(WorkDoneProgress.type, token, (step) => {
          if (step.kind === "report" && step.message) this.say(step.message);
        }),
        // Cancelling the progress, unlike the request, still gets a result that says what became of the run.
        cancellation.onCancellationRequested(() => client.sendNotification(WorkDoneProgressCancelNotification.type, { token })),
      ];
      try {
        return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [goal], workDoneToken: token })) as T;
      } catch (error) {
        if (cancellation.isCancellationRequested) return undefined;
        throw error;
      } finally {
        this.progress = undefined;
        for (const listener of listeners) listener.dispose();
      }
    });
  }
}
