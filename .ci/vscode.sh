# shellcheck shell=bash
# Installs what the VS Code extension's tests need, and lints it. .ci/run sources this.

conda code-server code-server=4.114
expose code-server code-server
# code-server brings a node of its own, which will do where there is none.
if ! command -v npm >/dev/null; then
  expose code-server node npm
fi
debian chromium:chromium fonts-dejavu-core:chromium

npm --prefix editors/vscode ci --ignore-scripts --no-audit --no-fund
npm --prefix editors/vscode run lint
