# shellcheck shell=bash
# Lints and type-checks the Neovim plugin. .ci/run sources this, with nvim on PATH.
conda lua selene=0.29 lua-language-server=3.17 stylua=2.5
# The tests borrow the language server's quick fixes, and verify them with the compiler.
expose lua selene stylua lua-language-server
debian lua5.4:luac5.4

(
  cd editors/nvim || exit
  stylua --check . || exit
  selene . || exit

  # The tests replace parts of Neovim's API, so .luarc.json leaves them out of the type check.
  VIMRUNTIME="$(nvim --headless --clean -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit)" || exit
  export VIMRUNTIME
  "$tools/lua/bin/lua-language-server" --check . --checklevel Hint --configpath "$PWD/.luarc.json" \
    --logpath "$tools/lua/log" --metapath "$tools/lua/meta"
)
