// Shows a patch as a diff, to be accepted or rejected whole: a part of it would be unverified.
import path from "node:path";
import { type CancellationToken, commands, type Disposable, type Tab, Uri, window } from "vscode";
import { inert } from "./messages";
import { Pages } from "./pages";
import type { Foreground } from "./progress";
import type { Preview } from "./protocol";

const title = "Self-repair preview";
const choices = "[Accept](command:selfrepair.acceptPreview) or [Reject](command:selfrepair.rejectPreview)";

/** Tabs are told by their label, since the API has no type for a diff of several files. */
function previewTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => tab.label.startsWith(title));
}

type Answer = (accepted: boolean) => void;

export class Previews implements Disposable {
  private readonly pages = new Pages("selfrepair-preview");
  private readonly unanswered = new Set<Answer>();
  /** Previews are shown one after another, so that Accept can only mean the one on show. */
  private turn: Promise<unknown> = Promise.resolve();
  private shown: Answer | undefined;

  constructor(private readonly foreground: Foreground) {}

  answer(accepted: boolean): void {
    this.shown?.(accepted);
  }

  rejectAll(): void {
    for (const answer of this.unanswered) answer(false);
  }

  async ask(preview: Preview, cancellation: CancellationToken): Promise<boolean> {
    if (cancellation.isCancellationRequested) return false;
    let answer: Answer = () => {};
    const answered = new Promise<boolean>((resolve) => {
      answer = (accepted) => {
        this.unanswered.delete(answer);
        resolve(accepted);
      };
    });
    this.unanswered.add(answer);
    const listener = cancellation.onCancellationRequested(() => answer(false));
    const result = this.turn.then(() => (this.unanswered.has(answer) ? this.show(preview, answer, answered) : false));
    this.turn = result.catch(() => answer(false));
    return result.finally(() => void listener.dispose());
  }

  private async show(preview: Preview, answer: Answer, answered: Promise<boolean>): Promise<boolean> {
    const listener = window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.some((tab) => tab.label.startsWith(title)) && previewTabs().length === 0) answer(false);
    });
    try {
      await this.open(preview);
      // Only now, or a second click on the last preview's Accept would take this one unseen.
      this.shown = answer;
      await commands.executeCommand("setContext", "selfrepair.previewing", true);
      // The run's own notification asks. One with buttons would fade, and could not be taken away once answered.
      this.foreground.say(`${choices} this change? ${inert([`${preview.message}.`, ...preview.doubts].join(" "))}`);
      return await answered;
    } finally {
      this.shown = undefined;
      listener.dispose();
      await commands.executeCommand("setContext", "selfrepair.previewing", false);
      await window.tabGroups.close(previewTabs());
      this.pages.clear();
    }
  }

  private async open({ files }: Preview): Promise<void> {
    const sides = files.map(({ uri, before, after }) => {
      const file = Uri.parse(uri);
      return [file, this.pages.add(file, before), this.pages.add(file, after)] as const;
    });
    const [first] = sides;
    if (first && sides.length === 1) {
      const [file, before, after] = first;
      await commands.executeCommand("vscode.diff", before, after, `${title}: ${inert(path.posix.basename(file.path))}`, { preview: false });
    } else {
      await commands.executeCommand("vscode.changes", title, sides);
      // Otherwise a look at another file would replace the tab, and so reject the fix.
      await commands.executeCommand("workbench.action.keepEditor");
    }
  }

  dispose(): void {
    this.pages.dispose();
  }
}
