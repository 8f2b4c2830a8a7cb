if vim.g.loaded_selfrepair then
  return
end
vim.g.loaded_selfrepair = true

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("selfrepair", {}),
  callback = function(event)
    require("selfrepair").attach(event.buf)
  end,
})

vim.api.nvim_create_user_command("SelfRepair", function()
  require("selfrepair").repair_line()
end, { desc = "Repair the problems on this line" })
