// Answers the server's requests with a model that VS Code provides.
import { type CancellationToken, LanguageModelChatMessage, lm } from "vscode";
import { ErrorCodes, type LanguageClient, ResponseError } from "vscode-languageclient/node";
import { describe } from "./messages";
import * as protocol from "./protocol";

export async function askEditorModel(client: LanguageClient, request: protocol.ModelRequest, cancellation: CancellationToken) {
  try {
    const [model] = await lm.selectChatModels({ id: request.model });
    if (!model) throw new Error(`VS Code has no model ${request.model}; run "Self-repair: Set Up a Model"`);
    // The API has no system role.
    const messages = request.messages.map(({ role, content }) =>
      role === "assistant" ? LanguageModelChatMessage.Assistant(content) : LanguageModelChatMessage.User(content),
    );
    const justification = "Self-repair sends the errors and the code around them, to get a fix.";
    const reply = await model.sendRequest(messages, { justification }, cancellation);
    let whole = "";
    for await (const text of reply.text) {
      whole += text;
      await client.sendNotification(protocol.modelText, { stream: request.stream, text });
    }
    return { text: whole };
  } catch (error) {
    // Anything else that is thrown gets the method's name put before it, and the user reads this.
    throw new ResponseError(ErrorCodes.InternalError, describe(error));
  }
}
