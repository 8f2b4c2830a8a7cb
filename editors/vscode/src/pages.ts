// Read-only documents that exist only in memory.
import { Disposable, type Uri, workspace } from "vscode";

export class Pages implements Disposable {
  private readonly texts = new Map<string, string>();
  private readonly registration: Disposable;
  private count = 0;

  constructor(readonly scheme: string) {
    this.registration = workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.query),
    });
  }

  /** The page keeps the path of `like`, and so its name and highlighting. */
  add(like: Uri, text: string): Uri {
    // VS Code caches by URI, so each page gets a new one.
    const query = String(++this.count);
    this.texts.set(query, text);
    return like.with({ scheme: this.scheme, query });
  }

  clear(): void {
    this.texts.clear();
  }

  dispose(): void {
    this.registration.dispose();
  }
}
