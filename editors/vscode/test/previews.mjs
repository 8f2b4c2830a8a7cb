// A language server that asks for two previews at once, and then shows the answers.
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

const editor = createMessageConnection(new StreamMessageReader(process.stdin), new StreamMessageWriter(process.stdout));

async function preview(after) {
  const files = [{ uri: "file:///previewed.txt", before: "", after }];
  const { accepted } = await editor.sendRequest("selfrepair/preview", { runId: after, message: after, doubts: [], files });
  return accepted;
}

editor.onRequest("initialize", () => ({ capabilities: {} }));
editor.onRequest("shutdown", () => null);
editor.onNotification("exit", () => process.exit());
editor.onNotification("initialized", async () => {
  const answers = await Promise.all([preview("first fix"), preview("second fix")]);
  await editor.sendNotification("window/showMessage", { type: 3, message: `answers: ${answers.join(", ")}` });
});
editor.listen();
