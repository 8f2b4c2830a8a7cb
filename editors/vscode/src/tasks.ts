// Offers a repair when a build task fails.
import { commands, type Disposable, TaskGroup, tasks } from "vscode";
import { tell } from "./messages";

/** The status of a process that Ctrl+C ended. */
const interrupted = 130;

export function offerRepairAfterBuilds(): Disposable {
  return tasks.onDidEndTaskProcess(({ execution: { task }, exitCode }) => {
    const builds = task.group?.id === TaskGroup.Build.id || task.group?.id === TaskGroup.Rebuild.id;
    if (!builds || !exitCode || exitCode === interrupted) return;
    const folder = typeof task.scope === "object" ? task.scope.uri : undefined;
    tell("warning", `the task "${task.name}" failed`, {
      "Repair the Project": () => commands.executeCommand("selfrepair.repairProject", folder),
    });
  });
}
