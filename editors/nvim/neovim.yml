# The globals that selene allows: Lua 5.1's, and Neovim's own.
base: lua51
globals:
  vim:
    any: true
