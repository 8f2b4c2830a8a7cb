// Forwards other tools' diagnostics, so that a repair covers them and ours do not repeat them.
import { type Diagnostic, DiagnosticSeverity, type Disposable, languages, type Uri } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import * as protocol from "./protocol";

export function serious(diagnostic: Diagnostic): boolean {
  return diagnostic.severity <= DiagnosticSeverity.Warning;
}

/** Sends those that there are now, and then every change. */
export function forwardDiagnostics(client: LanguageClient): Disposable {
  const converter = client.code2ProtocolConverter;
  const sent = new Map<string, string>();
  const forward = (files: readonly Uri[]) => {
    for (const file of files.filter(({ scheme }) => scheme === "file")) {
      const uri = converter.asUri(file);
      const foreign = languages.getDiagnostics(file).filter((one) => serious(one) && one.source !== "selfrepair");
      const diagnostics = foreign.map((one) => converter.asDiagnostic(one));
      // Our own diagnostics raise the same event, and are no news.
      const state = JSON.stringify(diagnostics);
      if (state === (sent.get(uri) ?? "[]")) continue;
      sent.set(uri, state);
      client.sendNotification(protocol.diagnostics, { uri, diagnostics }).catch(() => sent.delete(uri));
    }
  };
  forward(languages.getDiagnostics().map(([file]) => file));
  return languages.onDidChangeDiagnostics(({ uris }) => forward(uris));
}
