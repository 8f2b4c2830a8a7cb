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

# Astro needs a newer Node than Debian's. A check looks in node_modules/.bin first, so only these tools get it.
conda nodejs nodejs=24.16
PATH="$tools/nodejs/bin:$PATH" packages npm-web typescript@6.0.3 @types/node@22.20.8 vite@8.4.6 \
  react@19.3.1 react-dom@19.3.1 @types/react@19.3.4 @types/react-dom@19.3.0 next@16.4.3 \
  vue@3.5.48 vue-tsc@3.4.5 @vitejs/plugin-vue@6.1.2 svelte@5.63.0 svelte-check@4.8.2 @sveltejs/vite-plugin-svelte@7.4.0 \
  astro@7.5.3 @astrojs/check@0.9.12 @biomejs/biome@2.6.12 oxlint@1.99.0 prettier@3.4.2
export SELFREPAIR_TEST_WEB="$tools/npm-web/node_modules"
ln -sf "$tools/nodejs/bin/node" "$SELFREPAIR_TEST_WEB/.bin/node"

"$SELFREPAIR_TEST_NODE/.bin/tsc" --noEmit --allowJs --checkJs --strict --noUnusedLocals --noUnusedParameters --skipLibCheck \
  --module nodenext --target es2022 --typeRoots "$SELFREPAIR_TEST_NODE/@types" --types node agent/internal/toolchain/node/*.cjs internal/release/*.cjs
