// The commands of the palette. Their ids differ from the server's, which the language client registers too.
import { commands, Disposable, type SecretStorage, Uri, window } from "vscode";
import * as goals from "./goals";
import { describe, tell } from "./messages";
import { Pages } from "./pages";
import type { Previews } from "./preview";
import type { Foreground } from "./progress";
import { type Goal, repairCommand } from "./protocol";
import type { Reporter } from "./report";
import type { Server } from "./server";
import { setUpModel } from "./setup";

interface Parts {
  server: Server;
  foreground: Foreground;
  previews: Previews;
  reporter: Reporter;
  secrets: SecretStorage;
}

function runNamed(runId: unknown): object {
  return typeof runId === "string" ? { runId } : {};
}

export function registerCommands({ server, foreground, previews, reporter, secrets }: Parts): Disposable {
  const stories = new Pages("selfrepair-run");
  const repair = async (goal: Goal | undefined) => goal && foreground.run(server, repairCommand, goal);

  const handlers: Record<string, (argument?: unknown) => unknown> = {
    repairHere: async () => repair(goals.here(await server.running())),
    repairFile: () => repair(goals.file()),
    repairProject: async (place) => repair(await goals.project(place)),
    checkProject: async () => {
      const goal = await goals.project();
      const report = goal && (await foreground.run<{ problems: unknown[] | null }>(server, "selfrepair.check", goal));
      if (report?.problems?.length) await commands.executeCommand("workbench.actions.view.problems");
      else if (report) tell("info", "the checks found no problems");
    },
    cancelRepair: async () => {
      const { cancelled } = await server.execute<{ cancelled: number }>("selfrepair.cancel");
      if (cancelled === 0) tell("info", "there is nothing to cancel");
    },
    undoRepair: (runId) => server.execute("selfrepair.undo", runNamed(runId)),
    showLastRun: async (runId) => {
      const { text } = await server.execute<{ text: string }>("selfrepair.showRun", runNamed(runId));
      await window.showTextDocument(stories.add(Uri.file("/Self-repair run"), text));
    },
    showOutput: () => reporter.show(),
    setUpModel: () => setUpModel(server, secrets),
    togglePause: () => server.execute("selfrepair.pause"),
    trustFolder: async () => {
      const goal = await goals.project();
      if (goal) await server.execute("selfrepair.trust", goal);
    },
    restart: () => server.restart(),
    acceptPreview: () => previews.answer(true),
    rejectPreview: () => previews.answer(false),
  };

  const registered = Object.entries(handlers).map(([name, handler]) =>
    commands.registerCommand(`selfrepair.${name}`, async (argument?: unknown) => {
      try {
        await handler(argument);
      } catch (error) {
        // Left to VS Code, this would be a modal dialog.
        tell("warning", describe(error));
      }
    }),
  );
  return Disposable.from(stories, ...registered);
}
