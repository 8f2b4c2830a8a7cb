// Notifications, which all carry our name and none of which can run a command.
import { window } from "vscode";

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

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
