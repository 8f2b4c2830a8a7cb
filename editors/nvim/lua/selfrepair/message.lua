local M = {}

local levels = vim.log.levels
local highlights = { [levels.WARN] = "DiagnosticWarn", [levels.ERROR] = "DiagnosticError" }
local kept = 20

---The messages on show, each with the timer that removes it.
---@type table<string, table>
local timers = {}

---The latest messages, oldest first.
---@type string[]
M.history = {}

---Reports whether vim.notify is safe with any text: Neovim's own would ask for Enter after a long one.
---@return boolean
local function can_notify()
  local source = debug.getinfo(vim.notify, "S").source
  local builtin = source:find("vim/_editor") or source:find("vim/_core/")
  return not builtin or #vim.api.nvim_list_uis() == 0
end

---Removes terminal escapes, as from a file's name: vim.notify may be any plugin's, and may print them.
---@param text string
---@return string
local function plain(text)
  return (text:gsub("\27%[[0-?]*[ -/]*[@-~]", ""):gsub("[%z\1-\8\11-\31\127]", ""):gsub("\194[\128-\159]", ""))
end

---Tells the user something, without a prompt.
---@param text string
---@param level? integer One of vim.log.levels.
function M.show(text, level)
  text, level = plain(text):gsub("^Self%-repair: ", ""), level or levels.INFO
  table.insert(M.history, os.date("%H:%M:%S ") .. text)
  M.history = vim.list_slice(M.history, #M.history - kept + 1)
  if can_notify() then
    -- Unscheduled, an error would abort the command that is running, such as :edit.
    vim.schedule(function()
      vim.notify("Self-repair: " .. text, level)
    end)
    return
  end
  local panel, timer = require("selfrepair.panel"), nil
  local reading_time = math.min(4000 + 50 * #text, 20000)
  panel.set(text, text, highlights[level])
  timer = vim.defer_fn(function()
    -- The same text may have been shown again since.
    if timers[text] == timer then
      timers[text] = nil
      panel.set(text, nil)
    end
  end, reading_time)
  timers[text] = timer
end

---Takes earlier messages off the screen, when they would be mistaken for news.
function M.dismiss()
  for text in pairs(timers) do
    require("selfrepair.panel").set(text, nil)
  end
  timers = {}
end

---Shows a message of the server's.
---@param text string
---@param type lsp.MessageType
function M.relay(text, type)
  M.show(text, ({ levels.ERROR, levels.WARN })[type])
end

-- The message that points to the quickfix list would cover it.
vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("selfrepair.message", {}),
  pattern = "qf",
  callback = M.dismiss,
})

return M
