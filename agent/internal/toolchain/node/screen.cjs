// Scores each text of one file by its faults, lower being better. It prints null without a parser to call.
const fs = require("node:fs");
const { createRequire } = require("node:module");

const unparsed = 1000;

/** @type {{file: string, texts: string[]}} */
const { file, texts } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const ts = createRequire(file)("typescript");

/**
 * Checks a file by itself. What it lacks of its imports and of the library, every text lacks alike.
 * @param {any} source
 * @returns {number}
 */
function errorsAlone(source) {
  const options = { noLib: true, noResolve: true, types: [], allowJs: true, target: ts.ScriptTarget.Latest, jsx: ts.JsxEmit.Preserve };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => source };
  return ts.createProgram([file], options, host).getSemanticDiagnostics(source).length + idleStatements(source);
}

/**
 * Counts what parses but does nothing, as "retrun; x" does.
 * @param {any} node
 * @returns {number}
 */
function idleStatements(node) {
  let count = Number(ts.isExpressionStatement(node) && (ts.isIdentifier(node.expression) || ts.isStringLiteral(node.expression)));
  ts.forEachChild(node, (/** @type {any} */ child) => void (count += idleStatements(child)));
  return count;
}

function scores() {
  const sources = texts.map((text) => ts.createSourceFile(file, text, ts.ScriptTarget.Latest));
  const errors = sources.map((source) => (source.parseDiagnostics.length > 0 ? unparsed + source.parseDiagnostics.length : errorsAlone(source)));
  const shared = Math.min(...errors);
  return errors.map((count) => (count < unparsed ? count - shared : count));
}

console.log(JSON.stringify(ts.createSourceFile ? scores() : null));
