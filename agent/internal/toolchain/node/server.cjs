// Talks to the language server of TypeScript 7, which has no service to call, for the scripts beside this one.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

/**
 * Starts a language server, and returns what sends it a message and waits for any answer.
 * @param {string[]} args
 */
function connect(args) {
  const server = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "ignore"] });
  /** @type {Map<number, (result: any) => void>} */
  const waiting = new Map();
  let buffer = Buffer.alloc(0);
  const write = (/** @type {object} */ message) => {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  server.on("exit", () => process.exit(1));
  server.stdout.on("data", (/** @type {Buffer} */ data) => {
    buffer = Buffer.concat([buffer, data]);
    for (let start; (start = buffer.indexOf("\r\n\r\n") + 4) >= 4; ) {
      const end = start + Number(/Content-Length: (\d+)/i.exec(buffer.toString("ascii", 0, start))?.[1]);
      if (end > buffer.length) break;
      const { id, method, params, result } = JSON.parse(buffer.toString("utf8", start, end));
      buffer = buffer.subarray(end);
      if (!method) waiting.get(id)?.(result);
      else if (id !== undefined) write({ id, result: params?.items?.map(() => ({})) ?? null });
    }
  });
  return {
    notify: (/** @type {string} */ method, /** @type {object} */ params) => write({ method, params }),
    /** @returns {Promise<any>} */
    request: (/** @type {string} */ method, /** @type {object} */ params) =>
      new Promise((resolve) => write({ id: waiting.set(waiting.size + 1, resolve).size, method, params })),
  };
}

/**
 * Starts the server of a file's TypeScript. It returns nothing for a version before 7.
 * @param {string} near
 */
exports.serverFor = async function (near) {
  const manifest = createRequire(near).resolve("typescript/package.json");
  if (parseInt(require(manifest).version) < 7) return undefined;
  const { notify, request } = connect([path.join(path.dirname(manifest), require(manifest).bin.tsc), "--lsp", "--stdio"]);
  await request("initialize", { processId: null, rootUri: pathToFileURL(process.cwd()).href, capabilities: {} });
  notify("initialized", {});
  const opened = new Set();
  return {
    /** Opens a file, with a text of its own if it is not on disk. */
    open(/** @type {string} */ file, /** @type {string} */ text = "") {
      if (opened.has(file)) return;
      opened.add(file);
      text = (text || fs.readFileSync(file, "utf8")).replace(/^\uFEFF/, "");
      const languageId = (/\.[cm]?tsx?$/.test(file) ? "typescript" : "javascript") + (file.endsWith("x") ? "react" : "");
      notify("textDocument/didOpen", { textDocument: { uri: pathToFileURL(file).href, languageId, version: 1, text } });
    },
    /** Sends a request about a file. */
    ask: (/** @type {string} */ method, /** @type {string} */ file, params = {}) =>
      request(`textDocument/${method}`, { textDocument: { uri: pathToFileURL(file).href }, ...params }),
  };
};

/**
 * Prints an answer and ends the process, which a server would keep alive.
 * @param {Promise<unknown>} answer
 */
exports.reply = function (answer) {
  void answer.then((value) => process.stdout.write(`${JSON.stringify(value)}\n`, () => process.exit(0)));
};
