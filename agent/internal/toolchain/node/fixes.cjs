// Prints the code fixes that the project's TypeScript offers for each problem in a list.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { fileURLToPath } = require("node:url");
const { reply, serverFor } = require("./server.cjs");
const { probes, serviceFor } = require("./service.cjs");

/**
 * TypeScript cannot read a component. A problem in one comes with a probe: a script that has just that problem.
 * @typedef {{file: string, probe?: string, line: number, character: number, length: number, code: number, asType: boolean}} Problem
 * @typedef {{line: number, character: number}} Position
 * @typedef {{kind: string, title: string, edits: {file: string, start: Position, end: Position, text: string}[]}} Fix
 */

/** @type {Problem[]} */
const problems = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));

/** @param {Problem} problem */
const scriptOf = (problem) => (problem.probe ? `${problem.file}.probe${problems.indexOf(problem)}.ts` : problem.file);

/**
 * @param {Problem} problem
 * @returns {Fix[]}
 */
function fromService(problem) {
  const ts = createRequire(problem.file)("typescript");
  const service = serviceFor(ts, problem.file);
  if (!service) return [];
  const source = (/** @type {string} */ file) => service.getProgram().getSourceFile(file);
  const start = source(scriptOf(problem)).getPositionOfLineAndCharacter(problem.line, problem.character);
  const settings = [ts.getDefaultFormatCodeSettings("\n"), { preferTypeOnlyAutoImports: problem.asType }];
  return service.getCodeFixesAtPosition(scriptOf(problem), start, start + problem.length, [problem.code], ...settings).map((/** @type {any} */ fix) => ({
    kind: fix.fixName,
    title: fix.description,
    edits: fix.changes.flatMap((/** @type {any} */ { fileName, textChanges }) =>
      textChanges.map((/** @type {any} */ { span, newText }) => ({
        file: fileName,
        start: source(fileName)?.getLineAndCharacterOfPosition(span.start),
        end: source(fileName)?.getLineAndCharacterOfPosition(span.start + span.length),
        text: newText,
      })),
    ),
  }));
}

/**
 * The server does not name the kind of a fix. Only imports are taken, since its others write stubs.
 * @param {NonNullable<Awaited<ReturnType<typeof serverFor>>>} server
 * @param {Problem} problem
 * @returns {Promise<Fix[]>}
 */
async function fromServer(server, problem) {
  const { line, character, length, code, probe } = problem;
  server.open(scriptOf(problem), probe);
  const range = { start: { line, character }, end: { line, character: character + length } };
  const found = await server.ask("diagnostic", scriptOf(problem));
  const diagnostics = (found?.items ?? []).filter((/** @type {any} */ d) => d.range.start.line === line && d.range.start.character === character && (probe || d.code === code));
  const actions = await server.ask("codeAction", scriptOf(problem), { range, context: { diagnostics, only: ["quickfix"] } });
  return (actions ?? [])
    .filter((/** @type {any} */ action) => /^(Add|Update) import from/.test(action.title))
    .map((/** @type {any} */ { title, edit }) => ({
      kind: "import",
      title,
      edits: Object.entries(edit?.changes ?? {}).flatMap(([uri, edits]) => edits.map((/** @type {any} */ e) => ({ file: fileURLToPath(uri), ...e.range, text: e.newText }))),
    }));
}

async function answer() {
  const server = await serverFor(problems[0].file);
  for (const problem of problems) if (problem.probe) probes.set(scriptOf(problem), problem.probe);
  const answers = [];
  for (const problem of problems) {
    try {
      answers.push(server ? await fromServer(server, problem) : fromService(problem));
    } catch {
      answers.push([]); // one problem that TypeScript trips over must not cost the others their fixes
    }
  }
  return answers;
}

reply(answer());
