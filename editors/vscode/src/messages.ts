// Notifications, which all carry our name and none of which can run a command.
import { commands, window } from "vscode";

/** Buttons by their labels. */
export type Actions = Record<string, () => unknown>;

const shows = { info: window.showInformationMessage, warning: window.showWarningMessage, error: window.showErrorMessage };

const terminalEscapes = /\p{Cc}(?<![\t\n])(?:\[[0-?]*[ -/]*[@-~])?/gu;

/** Makes a name or a tool's words safe to show. VS Code would turn "[label](command:…)" into a link. */
export function inert(text: string): string {
  return text.replace(terminalEscapes, "").replaceAll("](", "] (");
}

/** Shows a message without waiting for it to be closed. */
export function tell(level: keyof typeof shows, text: string, actions: Actions = {}): void {
  void shows[level](`Self-repair: ${inert(text)}`, ...Object.keys(actions)).then((label) => label && actions[label]?.());
}

const glanceMs = 10_000;
let lastGlance: { dispose(): unknown } | undefined;

/** Says one line in the status bar, for news that asks for nothing. */
export function glance(text: string): void {
  lastGlance?.dispose();
  // "$(name)" would be an icon.
  lastGlance = window.setStatusBarMessage(inert(text).replace(/\s+/g, " ").replaceAll("$(", "\\$("), glanceMs);
}

/** A button that runs a command. */
export function runs(command: string, ...args: unknown[]): () => unknown {
  return () => commands.executeCommand(command, ...args);
}

export function opensSetting(name: string): () => unknown {
  return runs("workbench.action.openSettings", name);
}

/** An error whose cure is a button. */
export class Curable extends Error {
  constructor(
    message: string,
    readonly actions: Actions,
  ) {
    super(message);
  }
}

/** Shows what a command failed with. Left to VS Code, that would be a modal dialog. */
export function complain(error: unknown): void {
  tell("warning", describe(error), error instanceof Curable ? error.actions : {});
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
