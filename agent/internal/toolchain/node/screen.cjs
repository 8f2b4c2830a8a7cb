// Says where each text in a list stops parsing, and how many faults it has. It fails without a parser to call.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { reply, serverFor } = require("./server.cjs");

/**
 * @typedef {{file: string, text: string, script?: string}} Trial a component's has its scripts apart, too
 * @typedef {{stop?: number, column?: number, faults: number, idle?: number[]}} Verdict
 */

/** @type {{trials: Trial[], parserCodes: number[]}} */
const { trials, parserCodes } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const load = createRequire(trials[0].file);
const ts = load("typescript");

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

/**
 * @param {string} name
 * @param {string} text
 * @returns {Verdict}
 */
function fromParser(name, text) {
  const source = ts.createSourceFile(name, text, ts.ScriptTarget.Latest);
  const errors = source.parseDiagnostics;
  if (errors.length === 0) {
    const idle = idleLines(source);
    return { faults: errorsAlone(source) + idle.length, idle };
  }
  const { line, character } = source.getLineAndCharacterOfPosition(errors[0].start);
  return { stop: line + 1, column: character + 1, faults: errors.length };
}

/**
 * @param {any[]} diagnostics what the server says of a text
 * @param {string} text
 * @returns {Verdict}
 */
function fromServer(diagnostics, text) {
  const errors = diagnostics.filter((d) => parserCodes.includes(d.code)).map((d) => d.range.start);
  const [first] = errors.sort((a, b) => a.line - b.line || a.character - b.character);
  if (first) return { stop: first.line + 1, column: first.character + 1, faults: errors.length };
  // Markup has no types here, so the faults would grow with the number of its elements.
  const untyped = [2875, 7026, 17004];
  const idle = text.split("\n").flatMap((line, i) => (/^\s*(?!(return|break|continue|debugger);)[\w$]+;/.test(line) ? [i + 1] : []));
  return { faults: diagnostics.filter((d) => d.severity === 1 && !untyped.includes(d.code)).length + idle.length, idle };
}

/** @type {Record<string, (text: string) => Promise<number[]>>} each framework's own parser, which gives its errors' offsets */
const markupParsers = {
  ".vue": async (text) => load("vue/compiler-sfc").parse(text).errors.map((/** @type {any} */ e) => e.loc?.start.offset ?? 0),
  ".svelte": async (text) => {
    const { parse } = load("svelte/compiler");
    try {
      // A style may be in another language. It keeps its length.
      parse(text.replace(/(?<=<style[^>]*>)[^]*?(?=<\/style>)/g, (style) => style.replace(/./g, " ")));
      return [];
    } catch (/** @type {any} */ e) {
      return [e.position?.[0] ?? e.pos ?? 0];
    }
  },
  ".astro": async (text) => {
    const { convertToTsx } = await import(pathToFileURL(load.resolve("@astrojs/astro2tsx")).href);
    return convertToTsx(text).diagnostics.filter((/** @type {any} */ d) => d.severity === 1).map((/** @type {any} */ d) => d.position.start);
  },
};

/**
 * Adds what its framework makes of a component whose scripts parse. Without that parser, the scripts decide.
 * @param {Trial} trial
 * @param {Verdict} verdict
 * @returns {Promise<Verdict>}
 */
async function withMarkup({ file, text, script }, verdict) {
  const errors = script && !verdict.stop ? await markupParsers[path.extname(file)](text).catch(() => []) : [];
  if (errors.length === 0) return verdict;
  const before = text.slice(0, Math.min(...errors)).split("\n");
  return { stop: before.length, column: before[before.length - 1].length + 1, faults: errors.length };
}

async function answer() {
  const server = await serverFor(trials[0].file);
  // Away from any settings, the server takes all texts for one program. The export keeps their names apart.
  const names = trials.map(({ file, script }, i) => path.join(__dirname, `trial${i}${script ? ".ts" : path.extname(file)}`));
  trials.forEach(({ text, script }, i) => server?.open(names[i], `export {};${script ?? text}`));
  const verdicts = [];
  for (const [i, trial] of trials.entries()) {
    const code = trial.script ?? trial.text;
    const verdict = server ? fromServer((await server.ask("diagnostic", names[i])).items, code) : fromParser(names[i], code);
    if (server && verdict.stop === 1 && verdict.column) verdict.column -= "export {};".length;
    verdicts.push(await withMarkup(trial, verdict));
  }
  return verdicts;
}

reply(answer());
