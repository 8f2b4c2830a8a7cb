if vim.g.loaded_selfrepair then
  return
end
vim.g.loaded_selfrepair = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Self-repair needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

-- BufWritePost catches a file whose project did not exist when it was opened.
vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
  group = vim.api.nvim_create_augroup("selfrepair", {}),
  desc = "Attach the Self-repair server",
  callback = function(event)
    require("selfrepair.client").attach(event.buf)
  end,
})

vim.api.nvim_create_user_command("SelfRepair", function(call)
  require("selfrepair.commands").run(call.args, call.range > 0 and { call.line1, call.line2 } or nil)
end, {
  desc = "Repair build problems",
  nargs = "?",
  range = true,
  bar = true,
  complete = function(lead)
    return require("selfrepair.commands").complete(lead)
  end,
})

for _, name in ipairs({ "line", "file", "project", "resume", "cancel", "undo", "pause", "log", "trust", "restart" }) do
  vim.keymap.set("n", ("<Plug>(selfrepair-%s)"):format(name), ("<Cmd>SelfRepair %s<CR>"):format(name))
end
vim.keymap.set("x", "<Plug>(selfrepair-line)", ":SelfRepair line<CR>", { silent = true })

-- A plugin manager may load this file after the first buffers were read.
for _, buf in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) ~= "" then
    require("selfrepair.client").attach(buf)
  end
end
