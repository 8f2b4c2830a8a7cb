// Steers the scripted model of internal/testkit.
import assert from "node:assert/strict";
import { patience } from "./launch.mjs";

async function call(method, route, body) {
  const response = await fetch(process.env.MODEL + route, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(patience) });
  assert.ok(response.ok);
  return response;
}

/** A reply made of [path, search, replace] edits. */
export function reply(summary, ...edits) {
  const blocks = edits.map(([path, search, replace]) => `${path}\n<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE\n`);
  return { text: `${JSON.stringify({ summary })}\n\n${blocks.join("\n")}`, input: 1200, output: 80 };
}

export const script = (...replies) => call("POST", "/script", replies);
export const held = () => call("GET", "/held");
export const release = () => call("POST", "/release");
export const requests = async () => (await call("GET", "/requests")).json();
