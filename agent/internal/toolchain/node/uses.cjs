// Prints the references to each name in a list. It asks TypeScript's service or, from version 7, its language server.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { serviceFor } = require("./service.cjs");

/** @typedef {{file: string, line: number, character: number}} Place */

/**
 * @param {any} ts
 * @param {Place} target
 * @returns {Place[]}
 */
function fromService(ts, { file, line, character }) {
  const service = serviceFor(ts, file, question.files);
  const program = service.getProgram();
  const found = service.getReferencesAtPosition(file, program.getSourceFile(file).getPositionOfLineAndCharacter(line, character));
  return (found ?? []).map((/** @type {any} */ r) => ({
    file: r.fileName,
    ...program.getSourceFile(r.fileName).getLineAndCharacterOfPosition(r.textSpan.start),
  }));
}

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
 * @param {string} manifest TypeScript's own package.json
 * @returns {Promise<Place[][]>}
 */
async function fromServer(manifest) {
  const { notify, request } = connect([path.join(path.dirname(manifest), require(manifest).bin.tsc), "--lsp", "--stdio"]);
  await request("initialize", { processId: null, rootUri: pathToFileURL(process.cwd()).href, capabilities: {} });
  notify("initialized", {});
  // A file that no settings include is searched only while it is open.
  for (const file of question.files) {
    const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
    const languageId = (/\.[cm]?ts/.test(file) ? "typescript" : "javascript") + (file.endsWith("x") ? "react" : "");
    notify("textDocument/didOpen", { textDocument: { uri: pathToFileURL(file).href, languageId, version: 1, text } });
  }
  const all = [];
  for (const { file, line, character } of question.targets) {
    const found = await request("textDocument/references", {
      textDocument: { uri: pathToFileURL(file).href },
      position: { line, character },
      context: { includeDeclaration: true },
    });
    all.push((found ?? []).filter((/** @type {any} */ r) => r.uri.startsWith("file:")).map((/** @type {any} */ r) => ({ file: fileURLToPath(r.uri), ...r.range.start })));
  }
  return all;
}

/** @type {{targets: Place[], files: string[]}} the names, and the files that have them */
const question = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const load = createRequire(question.targets[0].file);
const manifest = load.resolve("typescript/package.json");

async function answer() {
  if (parseInt(require(manifest).version) >= 7) return fromServer(manifest);
  return question.targets.map((target) => fromService(load("typescript"), target));
}

void answer().then((all) => process.stdout.write(`${JSON.stringify(all)}\n`, () => process.exit(0)));
