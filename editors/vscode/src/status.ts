// The status bar item.
import { type Disposable, StatusBarAlignment, window } from "vscode";
import type { Status } from "./protocol";

type State = Status["state"] | "starting" | "stopped" | "restricted" | "reviewing";

interface Shown {
  state: State;
  problems?: number;
  prepared?: string;
  unchecked?: string;
}

interface Look {
  icon: string;
  word?: string;
  tooltip: string;
  /** What a click does, if not open the list of commands. */
  command?: string;
}

const looks: Record<State, Look> = {
  idle: { icon: "tools", tooltip: "Show the commands" },
  starting: { icon: "loading~spin", word: "starting", tooltip: "The server is starting" },
  checking: { icon: "sync~spin", tooltip: "Running checks" },
  repairing: { icon: "sync~spin", word: "working", tooltip: "Show the run's output", command: "selfrepair.showOutput" },
  reviewing: { icon: "diff", word: "review the fix", tooltip: "Accept or reject it" },
  paused: { icon: "debug-pause", word: "paused", tooltip: "Resume background checks", command: "selfrepair.togglePause" },
  resting: { icon: "git-merge", word: "resting", tooltip: "Background checks wait for the rebase or merge to end" },
  untrusted: { icon: "shield", word: "not trusted", tooltip: "Nothing runs until you trust this folder. Click to be asked", command: "selfrepair.trustFolder" },
  restricted: { icon: "shield", word: "restricted", tooltip: "Nothing runs in Restricted Mode", command: "workbench.trust.manage" },
  stopped: { icon: "error", word: "stopped", tooltip: "Restart the server", command: "selfrepair.restart" },
};

export class StatusItem implements Disposable {
  // The priority puts it just before passing messages, so that it reads as their heading.
  private readonly item = window.createStatusBarItem("status", StatusBarAlignment.Left, 1);
  private now: Shown = { state: "starting" };
  private reviews = 0;

  show(now: Shown): void {
    this.now = now;
    this.draw();
  }

  /** To the server a run that waits for a preview's answer is still at work, but a spinner would tell the user to wait. */
  async whileReviewing<T>(review: Promise<T>): Promise<T> {
    this.reviews++;
    this.draw();
    try {
      return await review;
    } finally {
      this.reviews--;
      this.draw();
    }
  }

  private draw(): void {
    const { state, problems = 0, prepared, unchecked } = this.now;
    let look = looks[this.reviews > 0 ? "reviewing" : state];
    if (state === "idle" && prepared) {
      look = { icon: "lightbulb-autofix", word: "fix ready", tooltip: `The lightbulb has a verified fix: ${prepared}` };
    } else if (state === "idle" && problems > 0) {
      look = { ...look, word: problems === 1 ? "1 problem" : `${problems} problems` };
    } else if (state === "idle" && unchecked) {
      look = { ...look, icon: "eye-closed", word: `${unchecked} not checked` };
    }
    this.item.name = "Self-repair";
    this.item.text = `$(${look.icon}) Self-repair${look.word ? `: ${look.word}` : ""}`;
    const unread = unchecked ? `\nNo check reads the ${unchecked} files. Name one that does in the setting selfrepair.checks` : "";
    this.item.tooltip = look.tooltip + unread;
    this.item.command = look.command ?? { title: "Show the commands", command: "workbench.action.quickOpen", arguments: [">Self-repair: "] };
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
