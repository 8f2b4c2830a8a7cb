# shellcheck shell=bash
# Installs the tools that the node scripts run, and checks the toolchain's own JavaScript. .ci/run sources this.
debian nodejs:node npm:npm

# packages NAME PACKAGE... installs packages from npm into $tools/NAME, unless exactly those are there.
packages() {
  local prefix="$tools/$1"
  shift
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    mkdir -p "$prefix"
    npm install --prefix "$prefix" --no-audit --no-fund --loglevel error "$@"
    echo "$*" >"$prefix/.packages"
  fi
}

packages npm-tools typescript@5.9.3 @types/node@22.20.8 eslint@10.17.0 vitest@3.2.4 vite@7.1.12 jest@30.5.2 esbuild@0.28.2 pnpm@10.20.0 yarn@1.22.22
packages npm-typescript7 typescript@7.1.2
export SELFREPAIR_TEST_NODE="$tools/npm-tools/node_modules" SELFREPAIR_TEST_TYPESCRIPT7="$tools/npm-typescript7/node_modules"

"$SELFREPAIR_TEST_NODE/.bin/tsc" --noEmit --allowJs --checkJs --strict --noUnusedLocals --noUnusedParameters --skipLibCheck \
  --module nodenext --target es2022 --typeRoots "$SELFREPAIR_TEST_NODE/@types" --types node agent/internal/toolchain/node/*.cjs
