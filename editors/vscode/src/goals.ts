// Turns where the user is into the argument of a command.
import { languages, type TextEditor, Uri, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { serious } from "./diagnostics";
import { glance, runs, tell } from "./messages";
import type { Goal } from "./protocol";

function fileEditor(): TextEditor | undefined {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme === "file") return editor;
  tell("info", "open a file of the project first", { "Open a File": runs("workbench.action.quickOpen") });
  return undefined;
}

export function here(client: LanguageClient): Goal | undefined {
  const editor = fileEditor();
  if (!editor) return undefined;
  const { document, selection } = editor;
  const found = languages
    .getDiagnostics(document.uri)
    .filter((one) => serious(one) && one.range.start.line <= selection.end.line && selection.start.line <= one.range.end.line);
  // With no diagnostics the server would repair the whole project.
  if (found.length === 0) {
    glance("there is no error or warning on this line");
    return undefined;
  }
  return { uri: document.uri.toString(), diagnostics: found.map((one) => client.code2ProtocolConverter.asDiagnostic(one)) };
}

export function file(): Goal | undefined {
  const editor = fileEditor();
  return editor && { uri: editor.document.uri.toString(), scope: "file" };
}

/** The project of `place` if that is a URI, or else of the active file, or else of a workspace folder. */
export async function project(place?: unknown): Promise<Goal | undefined> {
  if (place instanceof Uri) return { uri: place.toString() };
  const active = window.activeTextEditor?.document.uri;
  const folders = workspace.workspaceFolders ?? [];
  if (active?.scheme === "file" && workspace.getWorkspaceFolder(active)) return { uri: active.toString() };
  if (folders.length === 0) {
    const editor = fileEditor();
    return editor && { uri: editor.document.uri.toString() };
  }
  const folder = folders.length === 1 ? folders[0] : await window.showWorkspaceFolderPick();
  return folder && { uri: folder.uri.toString() };
}
