// Shows a patch as a diff, to be accepted or rejected whole: a part of it would be unverified.
import path from "node:path";
import { type CancellationToken, commands, type Disposable, type Tab, Uri, window } from "vscode";
import { Pages } from "./pages";
import type { Foreground } from "./progress";
import type { Preview } from "./protocol";

const title = "Self-repair preview";
const choices = "[Accept](command:selfrepair.acceptPreview) or [Reject](command:selfrepair.rejectPreview)";

/** Tabs are told by their label, since the API has no type for a diff of several files. */
function previewTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => tab.label.startsWith(title));
}

export class Previews implements Disposable {
  private readonly pages = new Pages("selfrepair-preview");
  private resolve: ((accepted: boolean) => void) | undefined;

  constructor(private readonly foreground: Foreground) {}

  answer(accepted: boolean): void {
    this.resolve?.(accepted);
  }

  async ask(preview: Preview, cancellation: CancellationToken): Promise<boolean> {
    if (cancellation.isCancellationRequested) return false;
    const answer = new Promise<boolean>((resolve) => (this.resolve = resolve));
    const listeners = [
      cancellation.onCancellationRequested(() => this.answer(false)),
      window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.some((tab) => tab.label.startsWith(title)) && previewTabs().length === 0) this.answer(false);
      }),
    ];
    try {
      await commands.executeCommand("setContext", "selfrepair.previewing", true);
      await this.open(preview);
      // The run's own notification asks. One with buttons would fade, and could not be taken away once answered.
      this.foreground.say([`${choices} this change?`, `${preview.message}.`, ...preview.doubts].join(" "));
      return await answer;
    } finally {
      this.resolve = undefined;
      for (const listener of listeners) listener.dispose();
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
      await commands.executeCommand("vscode.diff", before, after, `${title}: ${path.posix.basename(file.path)}`, { preview: false });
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
