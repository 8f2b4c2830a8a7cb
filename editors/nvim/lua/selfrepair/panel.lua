---A window in the corner that never takes focus. Text that arrives unasked goes
---here, because on the command line it would cause hit-enter prompts.
local M = {}

local max_width, max_height, max_entries = 76, 12, 3
local namespace = vim.api.nvim_create_namespace("selfrepair.panel")

---@class selfrepair.PanelEntry
---@field key any
---@field text string
---@field highlight? string

---@type selfrepair.PanelEntry[]
local entries = {}
---@type integer?
local window

---@return integer
function M.width()
  return math.max(math.min(max_width, vim.o.columns - 4), 1)
end

---Keeps the window at the top, unless it would cover the line that the user is on.
local function place()
  if not (window and vim.api.nvim_win_is_valid(window)) then
    return
  end
  local cursor = vim.fn.win_screenpos(0)[1] + vim.fn.winline() - 1
  local low = cursor <= vim.api.nvim_win_get_height(window) + 4
  vim.api.nvim_win_set_config(window, {
    relative = "editor",
    anchor = low and "SE" or "NE",
    row = low and vim.o.lines - vim.o.cmdheight - 1 or 1,
    col = vim.o.columns,
  })
end

local function draw()
  -- It is made anew each time, so that it follows the current tab page.
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
  window = nil
  if #entries == 0 then
    return
  end
  local buf, width = vim.api.nvim_create_buf(false, true), 13
  vim.bo[buf].bufhidden = "wipe"
  for i, entry in ipairs(entries) do
    vim.api.nvim_buf_set_lines(buf, i - 1, -1, false, { (entry.text:gsub("%s*\n%s*", " ")) })
    vim.api.nvim_buf_set_extmark(buf, namespace, i - 1, 0, { line_hl_group = entry.highlight })
    width = math.max(width, vim.fn.strdisplaywidth(entry.text))
  end
  window = vim.api.nvim_open_win(buf, false, {
    relative = "editor",
    row = 0,
    col = 0,
    width = math.min(width, M.width()),
    height = 1,
    style = "minimal",
    border = "rounded",
    title = " Self-repair ",
    focusable = false,
    noautocmd = true,
  })
  vim.wo[window][0].wrap, vim.wo[window][0].linebreak = true, true
  vim.api.nvim_win_set_height(window, math.min(vim.api.nvim_win_text_height(window, {}).all, max_height))
  place()
end

local due = false

local function redraw()
  if not due then
    due = true
    vim.schedule(function()
      due = false
      -- Windows cannot always be changed, as from the command-line window. Its end draws again.
      pcall(draw)
    end)
  end
end

---Shows a paragraph in place of the one with the same key, or removes that one.
---@param key any
---@param text string?
---@param highlight? string
function M.set(key, text, highlight)
  entries = vim.tbl_filter(function(entry)
    return entry.key ~= key
  end, entries)
  if text then
    entries = vim.list_slice(entries, #entries - max_entries + 2)
    table.insert(entries, { key = key, text = text, highlight = highlight })
  end
  redraw()
end

local group = vim.api.nvim_create_augroup("selfrepair.panel", {})
vim.api.nvim_create_autocmd({ "TabEnter", "VimResized", "CmdwinLeave" }, { group = group, callback = redraw })
vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI", "WinScrolled" }, { group = group, callback = place })

return M
