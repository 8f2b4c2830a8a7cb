// Says where each text in a list stops parsing, and how many faults it has. It prints null without a parser to call.
const fs = require("node:fs");
const { createRequire } = require("node:module");

/** @type {{file: string, text: string}[]} */
const trials = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const ts = createRequire(trials[0].file)("typescript");

/**
 * Checks a file by itself. What it lacks of its imports and of the library, every text lacks alike.
 * @param {any} source
 * @returns {number}
 */
function errorsAlone(source) {
  const options = { noLib: true, noResolve: true, types: [], allowJs: true, target: ts.ScriptTarget.Latest, jsx: ts.JsxEmit.Preserve };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => source };
  return ts.createProgram([source.fileName], options, host).getSemanticDiagnostics(source).length;
}

/**
 * Finds the lines of what parses but does nothing, as "retrun; x" does.
 * @param {any} source
 * @returns {number[]}
 */
function idleLines(source) {
  /** @type {number[]} */
  const found = [];
  const visit = (/** @type {any} */ node) => {
    const value = ts.isExpressionStatement(node) && node.expression;
    if (value && (ts.isIdentifier(value) || (ts.isStringLiteral(value) && !value.text.startsWith("use ")))) {
      found.push(source.getLineAndCharacterOfPosition(node.getStart(source)).line + 1);
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return found;
}

/** @param {{file: string, text: string}} trial */
function verdict({ file, text }) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const errors = source.parseDiagnostics;
  if (errors.length === 0) {
    const idle = idleLines(source);
    return { faults: errorsAlone(source) + idle.length, idle };
  }
  const { line, character } = source.getLineAndCharacterOfPosition(errors[0].start);
  return { stop: line + 1, column: character + 1, faults: errors.length };
}

console.log(JSON.stringify(ts.createSourceFile ? trials.map(verdict) : null));
