// Prints the code fixes that the project's TypeScript offers for each problem in a list.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

/** @typedef {{file: string, line: number, column: number, length: number, code: number, asType: boolean}} Problem */

/** @type {Map<string, any>} language services, by their settings file */
const services = new Map();

/**
 * Finds the settings that include a file: those given, or ones that they refer to.
 * @param {any} ts
 * @param {string} settings
 * @param {string} file
 * @returns {any}
 */
function including(ts, settings, file, seen = new Set()) {
  if (seen.has(settings)) return undefined;
  seen.add(settings);
  const parsed = ts.getParsedCommandLineOfConfigFile(settings, {}, { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} });
  for (const reference of parsed?.projectReferences ?? []) {
    const found = including(ts, ts.resolveProjectReferencePath(reference), file, seen);
    if (found) return found;
  }
  return parsed?.fileNames.some((/** @type {string} */ name) => path.resolve(name) === file) ? parsed : undefined;
}

/** @param {Problem} problem */
function fixes({ file, line, column, length, code, asType }) {
  const ts = createRequire(file)("typescript");
  const settings = ts.createLanguageService && ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  const parsed = settings && including(ts, settings, file);
  if (!parsed) return [];
  const key = parsed.options.configFilePath;
  if (!services.has(key)) {
    const host = {
      ...ts.sys,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      getCompilationSettings: () => parsed.options,
      getScriptFileNames: () => parsed.fileNames,
      getScriptVersion: () => "0",
      getScriptSnapshot: (/** @type {string} */ name) => (ts.sys.fileExists(name) ? ts.ScriptSnapshot.fromString(ts.sys.readFile(name)) : undefined),
      getDefaultLibFileName: ts.getDefaultLibFilePath,
    };
    services.set(key, ts.createLanguageService(host));
  }
  const service = services.get(key);
  const start = service.getProgram().getSourceFile(file).getPositionOfLineAndCharacter(line - 1, column);
  return service.getCodeFixesAtPosition(file, start, start + length, [code], ts.getDefaultFormatCodeSettings("\n"), { preferTypeOnlyAutoImports: asType });
}

const answers = JSON.parse(fs.readFileSync(process.argv[2], "utf8")).map((/** @type {Problem} */ problem) => {
  try {
    return fixes(problem);
  } catch {
    return []; // one problem that the service trips over must not cost the others their fixes
  }
});
console.log(JSON.stringify(answers));
