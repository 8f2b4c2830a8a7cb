// An extension that plays the other extensions, a linter and a model, and lets the scenarios arrange and read the editor.
const fs = require("node:fs");
const http = require("node:http");
const { json } = require("node:stream/consumers");
const vscode = require("vscode");

const uriOf = (name) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
const linter = vscode.languages.createDiagnosticCollection("linter");
const model = { reply: "", prompts: [] };
let offers;

const operations = {
  command: (id) => vscode.commands.executeCommand(id).then(() => null),
  open: (name) => vscode.window.showTextDocument(uriOf(name), { preview: false }).then(() => null),
  text: (name) => vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === uriOf(name).toString())?.getText(),
  tabs: () => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label, isDirty }) => (isDirty ? `${label}*` : label))),
  diagnostics: (name) => vscode.languages.getDiagnostics(uriOf(name)).map(({ source, message }) => `${source}: ${message}`),
  setting: (key) => vscode.workspace.getConfiguration().get(key),

  async configure(settings, level = "global") {
    for (const [key, value] of Object.entries(settings)) {
      const configuration = vscode.workspace.getConfiguration();
      if (configuration.inspect(key)[`${level}Value`] !== (value ?? undefined)) {
        await configuration.update(key, value ?? undefined, level === "global");
      }
    }
  },

  async discard(names) {
    linter.clear();
    for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
      await vscode.window.showTextDocument(document);
      await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    }
    for (const id of ["workbench.action.closeAllEditors", "workbench.action.closePanel", "notifications.clearAll"]) {
      await vscode.commands.executeCommand(id);
    }
    // Deleting through the editor also closes the documents, which otherwise outlive their tabs by minutes.
    const edit = new vscode.WorkspaceEdit();
    for (const name of names) edit.deleteFile(uriOf(name));
    await vscode.workspace.applyEdit(edit);
  },

  lint(name, line, message) {
    const diagnostic = new vscode.Diagnostic(new vscode.Range(line - 1, 1, line - 1, 99), message);
    linter.set(uriOf(name), [Object.assign(diagnostic, { source: "linter" })]);
  },

  /** Marks a word, and offers a fix for it that has to be resolved, beside a command that would spoil the file. */
  offer(name, line, word, replacement) {
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === uriOf(name).toString());
    const start = document.lineAt(line - 1).text.indexOf(word);
    const range = new vscode.Range(line - 1, start, line - 1, start + word.length);
    linter.set(document.uri, [Object.assign(new vscode.Diagnostic(range, `unexpected ${word}`), { source: "linter" })]);
    const action = (title, more) => Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), more);
    offers?.dispose();
    offers = vscode.languages.registerCodeActionsProvider(
      { pattern: `**/${name}` },
      {
        provideCodeActions: () => [action(`Use ${replacement}`, { command: { title: "", command: "editor.action.deleteLines" } })],
        resolveCodeAction(lazy) {
          lazy.edit = new vscode.WorkspaceEdit();
          lazy.edit.replace(document.uri, range, replacement);
          return lazy;
        },
      },
    );
  },

  scriptModel: (reply) => Object.assign(model, { reply, prompts: [] }),
  prompts: () => model.prompts,
};

exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider("test", {
    provideLanguageModelChatInformation: () => [
      { id: "test-model", name: "Test Model", family: "test", version: "1", maxInputTokens: 1e5, maxOutputTokens: 1e4, capabilities: {} },
    ],
    async provideLanguageModelChatResponse(_model, messages, _options, progress) {
      model.prompts.push(messages.flatMap(({ content }) => content.map(({ value }) => value)).join("\n"));
      for (const line of model.reply.split(/(?<=\n)/)) progress.report(new vscode.LanguageModelTextPart(line));
    },
    provideTokenCount: async () => 1,
  });
  fs.rmSync(process.env.HELPER_SOCKET, { force: true });
  http
    .createServer(async (request, response) => {
      const [name, ...args] = await json(request);
      try {
        response.end(JSON.stringify({ value: await operations[name](...args) }));
      } catch (error) {
        response.end(JSON.stringify({ error: `${name}: ${error.stack}` }));
      }
    })
    .listen(process.env.HELPER_SOCKET);
};
