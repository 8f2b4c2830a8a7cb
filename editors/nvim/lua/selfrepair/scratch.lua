local M = {}

---Shows read-only text in a window at the bottom, which `q` closes.
---@param name string
---@param lines string[]
---@param options { enter: boolean, winbar: string }
---@return integer buf
function M.open(name, lines, options)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, "selfrepair://" .. name)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(table.concat(lines, "\n"), "\r?\n", { trimempty = true }))
  vim.bo[buf].bufhidden, vim.bo[buf].modifiable = "wipe", false
  local window = vim.api.nvim_open_win(buf, options.enter, { split = "below", win = -1 })
  local wo = vim.wo[window][0]
  wo.winbar, wo.wrap, wo.linebreak, wo.foldenable = options.winbar, true, true, false
  wo.number, wo.relativenumber, wo.signcolumn, wo.list, wo.spell = false, false, "no", false, false
  vim.bo[buf].filetype = "diff"
  local wanted = vim.api.nvim_win_text_height(window, {}).all + 1
  vim.api.nvim_win_set_height(window, math.min(wanted, math.floor(vim.o.lines * 0.6)))
  vim.keymap.set("n", "q", "<Cmd>bwipeout<CR>", { buffer = buf, nowait = true, desc = "Close" })
  return buf
end

return M
