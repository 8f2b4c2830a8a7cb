// Prints the first parse error of each Vue component in a list, by the project's own compiler.
const fs = require("node:fs");
const { createRequire } = require("node:module");

/** @param {string} file */
function faults(file) {
  const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  const { errors } = createRequire(file)("vue/compiler-sfc").parse(text, { filename: file, sourceMap: false });
  /** @type {{message: string, loc?: {start: {offset: number}, end: {offset: number}}} | undefined} */
  const first = errors[0];
  return first?.loc ? [{ file, message: first.message, start: first.loc.start.offset, end: first.loc.end.offset }] : [];
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(process.argv[2], "utf8")).flatMap(faults)));
