// Prints the references to each name in a list. It asks TypeScript's service or, from version 7, its language server.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { fileURLToPath } = require("node:url");
const { reply, serverFor } = require("./server.cjs");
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

/** @type {{targets: Place[], files: string[]}} the names, and the files that have them */
const question = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));

async function answer() {
  const near = question.targets[0].file;
  const server = await serverFor(near);
  if (!server) return question.targets.map((target) => fromService(createRequire(near)("typescript"), target));
  // A file that no settings include is searched only while it is open.
  for (const file of question.files) server.open(file);
  const all = [];
  for (const { file, line, character } of question.targets) {
    const found = await server.ask("references", file, { position: { line, character }, context: { includeDeclaration: true } });
    all.push((found ?? []).filter((/** @type {any} */ r) => r.uri.startsWith("file:")).map((/** @type {any} */ r) => ({ file: fileURLToPath(r.uri), ...r.range.start })));
  }
  return all;
}

reply(answer());
