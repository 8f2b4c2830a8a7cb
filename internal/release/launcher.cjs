#!/usr/bin/env node
// Starts the program that npm has installed for this platform.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const carrier = `selfrepair-${process.platform}-${process.arch}`;
// A coding agent takes a hook's 2 for "go on working".
const failure = process.argv[2] === "hook" ? 1 : 2;

function locate() {
  try {
    return require.resolve(`${carrier}/bin/selfrepair${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`selfrepair: the package ${carrier} is missing. Install again with optional dependencies, if this platform has one.`);
    return process.exit(failure);
  }
}

const child = spawn(locate(), process.argv.slice(2), { stdio: "inherit" });
// The terminal sends Ctrl-C to the program too, which needs a moment to stop its checks.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
child.on("error", (error) => {
  console.error(`selfrepair: ${error.message}`);
  process.exit(failure);
});
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
