// Prints the first parse error of each file in a list. It runs none of them.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const vm = require("node:vm");

/** @typedef {{file: string, message: string, line: number, column: number, length: number}} Fault */

/**
 * @param {string} file
 * @returns {any} the project's TypeScript, if it is one that has a parser to call
 */
function typescript(file) {
  try {
    const ts = createRequire(file)("typescript");
    return ts.createSourceFile ? ts : undefined;
  } catch {
    return undefined;
  }
}

/** @param {() => unknown} parse */
function succeeds(parse) {
  try {
    parse();
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} file
 * @returns {Fault[]}
 */
function faults(file) {
  const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  const ts = typescript(file);
  if (ts) {
    const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
    const first = source.parseDiagnostics[0];
    if (!first) return [];
    const { line, character } = source.getLineAndCharacterOfPosition(first.start);
    const message = ts.flattenDiagnosticMessageText(first.messageText, "\n");
    return [{ file, message, line: line + 1, column: character + 1, length: first.length }];
  }
  if (!/\.[cm]?js$/.test(file) || succeeds(() => vm.compileFunction(text)) || succeeds(() => new vm.SourceTextModule(text))) return [];

  // Only the command says where a module's error is.
  const kind = /^\s*(import|export)\b/m.test(text) ? "module" : "commonjs";
  const { stderr } = spawnSync(process.execPath, ["--check", `--input-type=${kind}`], { input: text, encoding: "utf8" });
  const found = /:(\d+)\n.*\n([ \t]*)(\^*)\n+SyntaxError: (.*)/.exec(stderr);
  // JSX is for the project's own compiler to judge.
  if (!found || found[4] === "Unexpected token '<'") return [];
  return [{ file, message: found[4], line: Number(found[1]), column: found[2].length + 1, length: found[3].length }];
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(process.argv[2], "utf8")).flatMap(faults)));
