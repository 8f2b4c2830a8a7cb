-- Runs the scenario that is named on the command line.
package.path = vim.env.PLUGIN .. "/tests/?.lua;" .. package.path
local T = require("kit")
local scenarios = vim.tbl_extend("error", require("repairs"), require("editor"), require("borrowing"))

local passed, failure = xpcall(assert(scenarios[arg[1]], "no such scenario"), debug.traceback)
local seen = vim.inspect({ messages = T.messages, progress = T.progress, text = T.text() })

-- The server must be gone before its folders are removed.
for _, client in ipairs(vim.lsp.get_clients()) do
  client:stop()
end
T.await("the servers to exit", function()
  return #vim.lsp.get_clients() == 0
end)
assert(passed, ("%s\n%s"):format(failure, seen))
-- An error in a callback does not reach the scenario.
-- Neovim's own filetype plugins leave E31 behind when they are undone.
T.equal((vim.v.errmsg:gsub("^E31: .*", "")), "")
