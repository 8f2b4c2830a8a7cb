// Asks the other extensions for their quick fixes. It applies none, and runs no command.
import { setTimeout } from "node:timers/promises";
import { type CodeAction, CodeActionKind, commands, type Diagnostic, languages, type Range, type Uri } from "vscode";
import type { LanguageClient, TextEdit } from "vscode-languageclient/node";
import type * as protocol from "./protocol";

/** How many of the actions for one diagnostic VS Code resolves. */
const resolved = 20;

const asking = new Set<{ file: Uri; range: Range }>();

/** Tells whether a request for code actions is one of these. VS Code puts it to our own server too. */
export function isBorrowing(file: Uri, range: Range): boolean {
  return [...asking].some((one) => one.file.toString() === file.toString() && one.range.isEqual(range));
}

/** Answers once every extension has, or with what has come when the time is up. */
export async function borrowQuickFixes(client: LanguageClient, request: protocol.QuickFixRequest) {
  const converter = client.code2ProtocolConverter;
  const file = client.protocol2CodeConverter.asUri(request.uri);
  const fixes: protocol.QuickFix[] = [];
  const borrow = async (line: number, { range, source, message }: Diagnostic) => {
    const actions = await commands.executeCommand<CodeAction[] | undefined>(
      "vscode.executeCodeActionProvider",
      file,
      range,
      CodeActionKind.QuickFix.value,
      resolved,
    );
    for (const { title, isPreferred, edit } of actions ?? []) {
      const changes: Record<string, TextEdit[]> = {};
      for (const [uri, edits] of edit?.entries() ?? []) {
        changes[converter.asUri(uri)] = edits.map((one) => converter.asTextEdit(one));
      }
      fixes.push({ line, message, source: source ?? "", action: { title, isPreferred: isPreferred ?? false, edit: { changes } } });
    }
  };
  const foreign = languages.getDiagnostics(file).filter(({ source }) => source !== "selfrepair");
  const questions = request.lines.flatMap((line) =>
    foreign
      .filter(({ range }) => range.start.line <= line && line <= range.end.line)
      .map((diagnostic) => ({ file, range: diagnostic.range, line, diagnostic })),
  );
  for (const one of questions) asking.add(one);
  const answers = Promise.allSettled(questions.map(({ line, diagnostic }) => borrow(line, diagnostic)));
  await Promise.race([answers, setTimeout(request.waitMs, undefined, { ref: false })]);
  for (const one of questions) asking.delete(one);
  return { fixes: [...fixes] };
}
