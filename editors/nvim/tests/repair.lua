-- A broken file shows a diagnostic, the action runs with progress, and the buffer receives the fix.
local function await(what, holds)
  assert(vim.wait(120000, holds, 10), "still waiting for " .. what)
end

vim.g.selfrepair = { cmd = { vim.env.SERVER, "lsp" }, settings = { trusted = true } }
vim.opt.runtimepath:append(vim.env.PLUGIN)
vim.cmd.runtime("plugin/selfrepair.lua")

local progress = {}
vim.api.nvim_create_autocmd("LspProgress", {
  callback = function(event)
    progress[event.data.params.value.kind] = true
  end,
})
vim.ui.select = function(items, _, choose)
  assert(vim.startswith(items[1].action.title, "Self-repair"))
  choose(items[1])
end

vim.cmd.edit("p.go")
await("a diagnostic", function()
  return #vim.diagnostic.get(0) > 0
end)
local diagnostic = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
vim.lsp.buf.code_action()
await("the fix", function()
  return vim.api.nvim_get_current_line() == vim.env.WANT and progress["end"] and #vim.diagnostic.get(0) == 0
end)
assert(progress.begin and progress.report)
