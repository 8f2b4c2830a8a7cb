// Notifications, which all carry our name and none of which can run a command.
import { window } from "vscode";

/** Buttons by their labels. */
export type Actions = Record<string, () => unknown>;

const shows = { info: window.showInformationMessage, warning: window.showWarningMessage, error: window.showErrorMessage };

/** Shows a message without waiting for it to be closed. */
export function tell(level: keyof typeof shows, text: string, actions: Actions = {}): void {
  // VS Code would turn "[label](command:…)" in a task's name or a tool's error into a link.
  const inert = text.replaceAll("](", "] (");
  void shows[level](`Self-repair: ${inert}`, ...Object.keys(actions)).then((label) => label && actions[label]?.());
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
