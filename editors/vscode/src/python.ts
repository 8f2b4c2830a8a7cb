// The interpreter that is selected in the Python extension.
import { type Disposable, type Event, extensions, type Uri, workspace } from "vscode";

/** The part of that extension's API that is used here. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: Uri } } | undefined>;
    onDidChangeActiveEnvironmentPath: Event<unknown>;
  };
}

export class Python implements Disposable {
  private listener: Disposable | undefined;

  constructor(private readonly onChange: () => void) {}

  async interpreter(): Promise<string | undefined> {
    const extension = extensions.getExtension<PythonApi>("ms-python.python");
    if (!extension) return undefined;
    // It is heavy, so it is not woken for a workspace with no Python in it.
    if (!extension.isActive && (await workspace.findFiles("**/*.py", "**/node_modules/**", 1)).length === 0) return undefined;
    const { environments } = await extension.activate();
    const selected = () => environments.getActiveEnvironmentPath(workspace.workspaceFolders?.[0]?.uri);
    const inUse = selected();
    this.listener?.dispose();
    this.listener = environments.onDidChangeActiveEnvironmentPath(() => {
      if (selected().path !== inUse.path) this.onChange();
    });
    // The selection may name an environment's folder instead of its program.
    return (await environments.resolveEnvironment(inUse))?.executable.uri?.fsPath;
  }

  dispose(): void {
    this.listener?.dispose();
  }
}
