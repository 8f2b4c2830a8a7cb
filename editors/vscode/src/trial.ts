// Asks a server of its own about settings and a key that are not stored yet. It has no folder, so it runs nothing.
import { spawn } from "node:child_process";
import type { CancellationToken } from "vscode";
import { createMessageConnection, type Executable, type RequestType, StreamMessageReader, StreamMessageWriter } from "vscode-languageclient/node";

export async function trial<T>(
  { command, args, options }: Executable,
  settings: Record<string, unknown>,
  request: RequestType<object, T, void>,
  cancellation: CancellationToken,
): Promise<T> {
  const child = spawn(command, args ?? [], { env: options?.env as NodeJS.ProcessEnv, stdio: ["pipe", "pipe", "ignore"] });
  const connection = createMessageConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
  // Disposing fails the request that is waiting.
  child.on("error", () => connection.dispose()).on("close", () => connection.dispose());
  const listener = cancellation.onCancellationRequested(() => connection.dispose());
  try {
    connection.listen();
    await connection.sendRequest("initialize", { capabilities: {}, initializationOptions: settings });
    return await connection.sendRequest(request, {});
  } finally {
    listener.dispose();
    connection.dispose();
    child.kill();
  }
}
