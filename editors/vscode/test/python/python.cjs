// A stand-in for the Python extension, with one environment selected.
const vscode = require("vscode");

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ path: "/selected" }),
    resolveEnvironment: async ({ path }) => ({ executable: { uri: vscode.Uri.file(`${path}/bin/python`) } }),
    onDidChangeActiveEnvironmentPath: new vscode.EventEmitter().event,
  },
});
