// A reporter for `node --test` that writes the report of Jest.
const path = require("node:path");
const { fileURLToPath } = require("node:url");

/** @typedef {{name: string, status: string, message: string, assertionResults: object[]}} Suite */

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* (events) {
  /** @type {Map<string, Suite>} */
  const suites = new Map();
  /** @type {string[]} the names of the tests around the current one */
  const titles = [];
  for await (const { type, data } of events) {
    if (!data?.file) continue;
    const name = data.file.startsWith("file:") ? fileURLToPath(data.file) : path.resolve(data.file);
    const suite = suites.get(name) ?? { name, status: "passed", message: "", assertionResults: [] };
    suites.set(name, suite);
    if (type === "test:stderr") suite.message = (suite.message + data.message).slice(-32768);
    if (type === "test:start") titles[data.nesting] = data.name;
    if (type !== "test:pass" && type !== "test:fail") continue;

    const error = data.details.error;
    const status = data.skip || data.todo ? "skipped" : error ? "failed" : "passed";
    // A file stands for itself only when it ran no test, or ended badly.
    if (path.resolve(data.name) === name) {
      suite.status = status;
    } else if (data.details.type !== "suite" || (error && error.failureType !== "subtestsFailed")) {
      suite.assertionResults.push({
        ancestorTitles: titles.slice(0, data.nesting),
        title: data.name,
        status,
        location: { line: data.line },
        failureMessages: error ? [String(error.cause?.stack ?? error.message)] : [],
      });
    }
  }
  yield JSON.stringify({ testResults: [...suites.values()] });
};
