// Prints the code fixes that the project's TypeScript offers for each problem in a list.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { serviceFor } = require("./service.cjs");

/** @typedef {{file: string, line: number, column: number, length: number, code: number, asType: boolean}} Problem */

/** @param {Problem} problem */
function fixes({ file, line, column, length, code, asType }) {
  const ts = createRequire(file)("typescript");
  const service = serviceFor(ts, file);
  if (!service) return [];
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
