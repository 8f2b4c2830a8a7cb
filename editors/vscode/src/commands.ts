// The commands of the palette. Their ids differ from the server's, which the language client registers too.
import { commands, Disposable, type SecretStorage, Uri, window } from "vscode";
import * as goals from "./goals";
import type { Launcher } from "./launch";
import { complain, glance } from "./messages";
import { Pages } from "./pages";
import type { Previews } from "./preview";
import type { Foreground } from "./progress";
import { type Goal, repairCommand } from "./protocol";
import { offerToSave, type Reporter } from "./report";
import { needTrust, type Server, wasCutOff } from "./server";
import { setUpModel } from "./setup";

interface Parts {
  server: Server;
  foreground: Foreground;
  previews: Previews;
  reporter: Reporter;
  launcher: Launcher;
  secrets: SecretStorage;
}

function runNamed(runId: unknown): object {
  return typeof runId === "string" ? { runId } : {};
}

export function registerCommands({ server, foreground, previews, reporter, launcher, secrets }: Parts): Disposable {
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
      else if (report) glance("the checks found no problems");
    },
    cancelRepair: async () => {
      const { cancelled } = await server.execute<{ cancelled: number }>("selfrepair.cancel");
      if (cancelled === 0) glance("there is nothing to cancel");
    },
    undoRepair: async (runId) => offerToSave((await server.execute<{ files: { uri: string }[] }>("selfrepair.undo", runNamed(runId))).files),
    showLastRun: async (runId) => {
      const { text } = await server.execute<{ text: string }>("selfrepair.showRun", runNamed(runId));
      await window.showTextDocument(stories.add(Uri.file("/Self-repair run"), text));
    },
    showOutput: () => reporter.show(),
    setUpModel: () => setUpModel(server, launcher, secrets),
    togglePause: () => server.execute("selfrepair.pause"),
    trustFolder: async () => {
      const goal = await goals.project();
      if (goal) await server.execute("selfrepair.trust", goal);
    },
    restart: async () => {
      needTrust();
      await server.restart();
      if (server.isRunning) glance("the server has restarted");
    },
    acceptPreview: () => previews.answer({ accepted: true }),
    rejectPreview: () => previews.answer({ accepted: false }),
    choosePreviewFiles: () => previews.chooseFiles(),
    comparePreview: () => previews.compare(),
  };

  const registered = Object.entries(handlers).map(([name, handler]) =>
    commands.registerCommand(`selfrepair.${name}`, async (argument?: unknown) => {
      try {
        await handler(argument);
      } catch (error) {
        if (!wasCutOff(error)) complain(error);
      }
    }),
  );
  return Disposable.from(stories, ...registered);
}
