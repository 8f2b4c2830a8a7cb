// Runs a long command under a notification of our own: one that the server starts hides its Cancel button.
import { randomUUID } from "node:crypto";
import { type Progress, ProgressLocation, window } from "vscode";
import { ExecuteCommandRequest, WorkDoneProgress, WorkDoneProgressCancelNotification } from "vscode-languageclient/node";
import { runs, tell } from "./messages";
import type { Goal } from "./protocol";
import { type Server, wasCutOff } from "./server";

export class Foreground {
  private progress: Progress<{ message: string }> | undefined;
  private commands = 0;

  /** Whether the user is waiting for a command. */
  get busy(): boolean {
    return this.commands > 0;
  }

  /** Replaces the notification's text. */
  say(message: string): void {
    this.progress?.report({ message });
  }

  /** Returns the command's result, or nothing if it was turned away or cut off. */
  async run<T>(server: Server, command: string, goal: Goal): Promise<T | undefined> {
    const client = await server.running();
    if (this.progress) {
      tell("info", "another run is under way", { "Cancel It": runs("selfrepair.cancelRepair") });
      return undefined;
    }
    const token = randomUUID();
    // The notification waits for the work to begin: a command that waits for the trust question must not stand in the way.
    const listener = client.onProgress(WorkDoneProgress.type, token, (step) => {
      if (step.kind === "report" && step.message) this.say(step.message);
      if (step.kind !== "begin") return;
      const options = { location: ProgressLocation.Notification, title: "Self-repair", cancellable: true };
      void window.withProgress(options, async (progress, cancellation) => {
        this.progress = progress;
        // Cancelling the progress, unlike the request, still gets a result that says what became of the run.
        cancellation.onCancellationRequested(() => client.sendNotification(WorkDoneProgressCancelNotification.type, { token }));
        await answer.catch(() => {});
        if (this.progress === progress) this.progress = undefined;
      });
    });
    const answer = client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [goal], workDoneToken: token });
    this.commands++;
    try {
      return (await answer) as T;
    } catch (error) {
      if (wasCutOff(error)) return undefined;
      throw error;
    } finally {
      this.commands--;
      listener.dispose();
    }
  }
}
