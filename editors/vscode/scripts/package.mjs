// Builds a .vsix with the server inside.
//
//   npm run package -- [--target linux-x64] [--out FILE] [--server BINARY]
//
// --server packs a binary that is already built instead of compiling one.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const systems = { linux: "linux", darwin: "darwin", win32: "windows" };
const processors = { x64: "amd64", arm64: "arm64" };
const targets = Object.keys(systems).flatMap((system) => Object.keys(processors).map((cpu) => `${system}-${cpu}`));

const { target, out, server } = parseArgs({
  options: {
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string" },
    server: { type: "string" },
  },
}).values;
if (!targets.includes(target)) {
  console.error(`There is no target ${target}. Choose one of ${targets.join(", ")}.`);
  process.exit(2);
}

const source = path.dirname(import.meta.dirname);
const { version } = JSON.parse(fs.readFileSync(path.join(source, "package.json"), "utf8"));
const [system, cpu] = target.split("-");
// A new folder each time, so that one target's binary never ends up in another's package.
const stage = fs.mkdtempSync(path.join(os.tmpdir(), "selfrepair-vsix-"));
try {
  const binary = path.join(stage, "server", system === "win32" ? "selfrepair.exe" : "selfrepair");
  fs.mkdirSync(path.dirname(binary));
  if (server) {
    fs.copyFileSync(server, binary);
  } else {
    execFileSync("go", ["build", "-trimpath", `-ldflags=-s -w -X main.version=${version}`, "-o", binary, "./cmd/selfrepair"], {
      cwd: path.join(source, "..", ".."),
      env: { ...process.env, CGO_ENABLED: "0", GOOS: systems[system], GOARCH: processors[cpu] },
      stdio: "inherit",
    });
  }
  await build({
    absWorkingDir: source,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, "extension.js"),
    bundle: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  for (const name of ["package.json", "README.md"]) {
    fs.copyFileSync(path.join(source, name), path.join(stage, name));
  }
  fs.writeFileSync(path.join(stage, ".vscodeignore"), ""); // vsce warns without one
  await createVSIX({
    cwd: stage,
    packagePath: path.resolve(out ?? path.join(source, `selfrepair-${target}.vsix`)),
    target,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
} finally {
  fs.rmSync(stage, { recursive: true, force: true });
}
