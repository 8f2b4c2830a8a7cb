// Shows a patch beside the user's file, which keeps the focus: they may be typing.
import path from "node:path";
import { type CancellationToken, commands, type Disposable, type Tab, Uri, ViewColumn, window } from "vscode";
import { inert } from "./messages";
import { Pages } from "./pages";
import type { Foreground } from "./progress";
import type { Preview, PreviewAnswer } from "./protocol";

const title = "Self-repair preview";
const choices = "[Accept](command:selfrepair.acceptPreview) or [Reject](command:selfrepair.rejectPreview) this change";
const fileChoices = ", or [Choose Files](command:selfrepair.choosePreviewFiles)";
const rejected: PreviewAnswer = { accepted: false };

/** Tabs are told by their label, since the API has no type for a diff of several files. */
function previewTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => tab.label.startsWith(title));
}

type Answer = (answer: PreviewAnswer) => void;

export class Previews implements Disposable {
  private readonly pages = new Pages("selfrepair-preview");
  private readonly unanswered = new Set<Answer>();
  /** Previews are shown one after another, so that Accept can only mean the one on show. */
  private turn: Promise<unknown> = Promise.resolve();
  private shown: { preview: Preview; answer: Answer } | undefined;

  constructor(private readonly foreground: Foreground) {}

  answer(answer: PreviewAnswer): void {
    this.shown?.answer(answer);
  }

  /** Accepts some of the files. Escape leaves the preview open. */
  async chooseFiles(): Promise<void> {
    const shown = this.shown;
    if (!shown) return;
    const picked = await window.showQuickPick(
      shown.preview.files.map((file) => ({ label: inert(file.path), picked: true, file })),
      { title, placeHolder: "Which files should change? A part is verified before it is applied", canPickMany: true },
    );
    if (picked) shown.answer({ accepted: picked.length > 0, paths: picked.map(({ file }) => file.path) });
  }

  /** Opens the files side by side. That editor always takes the focus, so it waits to be asked for. */
  async compare(): Promise<void> {
    if (!this.shown) return;
    await commands.executeCommand("vscode.changes", title, this.shown.preview.files.map((file) => this.sides(file)));
  }

  rejectAll(): void {
    for (const answer of this.unanswered) answer(rejected);
  }

  async ask(preview: Preview, cancellation: CancellationToken): Promise<PreviewAnswer> {
    if (cancellation.isCancellationRequested) return rejected;
    let answer: Answer = () => {};
    const answered = new Promise<PreviewAnswer>((resolve) => {
      answer = (given) => {
        this.unanswered.delete(answer);
        resolve(given);
      };
    });
    this.unanswered.add(answer);
    const listener = cancellation.onCancellationRequested(() => answer(rejected));
    const result = this.turn.then(() => (this.unanswered.has(answer) ? this.show(preview, answer, answered) : rejected));
    this.turn = result.catch(() => answer(rejected));
    return result.finally(() => void listener.dispose());
  }

  private async show(preview: Preview, answer: Answer, answered: Promise<PreviewAnswer>): Promise<PreviewAnswer> {
    const listener = window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.some((tab) => tab.label.startsWith(title)) && previewTabs().length === 0) answer(rejected);
    });
    const several = preview.files.length > 1;
    try {
      await this.open(preview);
      // Only now, or a second click on the last preview's Accept would take this one unseen.
      this.shown = { preview, answer };
      await commands.executeCommand("setContext", "selfrepair.previewing", preview.files.length);
      // The run's own notification asks. One with buttons would fade, and could not be taken away once answered.
      this.foreground.say(`${choices}${several ? fileChoices : ""}? ${inert([`${preview.message}.`, ...preview.doubts].join(" "))}`);
      return await answered;
    } finally {
      this.shown = undefined;
      listener.dispose();
      this.foreground.say("finishing");
      await commands.executeCommand("setContext", "selfrepair.previewing", 0);
      await window.tabGroups.close(previewTabs(), true);
      this.pages.clear();
    }
  }

  private sides({ uri, before, after }: Preview["files"][number]): [Uri, Uri, Uri] {
    const file = Uri.parse(uri);
    return [file, this.pages.add(file, before), this.pages.add(file, after)];
  }

  private async open({ files, diff }: Preview): Promise<void> {
    const beside = { preview: false, preserveFocus: true, viewColumn: ViewColumn.Beside };
    const [first] = files;
    if (first && files.length === 1) {
      const [file, before, after] = this.sides(first);
      await commands.executeCommand("vscode.diff", before, after, `${title}: ${inert(path.posix.basename(file.path))}`, beside);
    } else {
      await window.showTextDocument(this.pages.add(Uri.file(`/${title}.diff`), diff), beside);
    }
  }

  dispose(): void {
    this.pages.dispose();
  }
}
