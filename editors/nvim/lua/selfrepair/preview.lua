---Shows a patch as one diff, from which whole files can be left out.
local M = {}

---@class selfrepair.Preview
---@field runId string
---@field message string
---@field doubts string[]
---@field files { path: string, diff: string }[]

---@alias selfrepair.Answer fun(accepted: boolean, paths?: string[])

---The previews that await an answer, by run.
---@type table<string, { client_id: integer, answer: selfrepair.Answer }>
local waiting = {}

local namespace = vim.api.nvim_create_namespace("selfrepair.preview")

---@param preview selfrepair.Preview
---@param answer selfrepair.Answer
---@return integer buf
local function open(preview, answer)
  local lines = {}
  ---@param text string
  local function add(text)
    vim.list_extend(lines, vim.split(text, "\r?\n", { trimempty = true }))
  end
  add("# " .. preview.message)
  for _, doubt in ipairs(preview.doubts) do
    add("# Look first: " .. doubt)
  end
  ---Each file's lines, and the mark on them while it is left out.
  ---@type { path: string, first: integer, last: integer, mark?: integer }[]
  local files = {}
  for _, file in ipairs(preview.files) do
    local first = #lines + 1
    add(file.diff)
    table.insert(files, { path = file.path, first = first, last = #lines })
  end
  -- Someone who is typing keeps the focus, or their next Enter would accept.
  local buf = require("selfrepair.scratch").open("preview/" .. preview.runId:sub(-8), lines, {
    enter = vim.api.nvim_get_mode().mode == "n",
    winbar = "Self-repair preview%=<Enter> here applies it, q rejects it" .. (#files > 1 and ", x skips a file" or ""),
  })
  vim.keymap.set("n", "<CR>", function()
    local paths = {}
    for _, file in ipairs(files) do
      if not file.mark then
        table.insert(paths, file.path)
      end
    end
    answer(#paths > 0, paths)
  end, { buffer = buf, desc = "Apply the repair" })
  vim.keymap.set("n", "x", function()
    local file = vim.iter(files):find(function(one)
      return vim.fn.line(".") <= one.last
    end)
    if file.mark then
      vim.api.nvim_buf_del_extmark(buf, namespace, file.mark)
      file.mark = nil
    else
      local look = { end_row = file.last, hl_group = "Comment", virt_text = { { "skipped", "DiagnosticWarn" } } }
      file.mark = vim.api.nvim_buf_set_extmark(buf, namespace, file.first - 1, 0, look)
    end
  end, { buffer = buf, desc = "Skip this file, or take it again" })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buf,
    callback = function()
      answer(false)
    end,
  })
  return buf
end

---Answers selfrepair/preview. Neovim runs the handler in a coroutine, so only that waits.
---@async
---@param preview selfrepair.Preview
---@param client_id integer
---@return { accepted: boolean, paths?: string[] }
function M.ask(preview, client_id)
  local handler, buf = coroutine.running(), nil
  ---@type selfrepair.Answer
  local function answer(accepted, paths)
    if waiting[preview.runId] then
      waiting[preview.runId] = nil
      vim.schedule(function()
        if buf then
          pcall(vim.api.nvim_buf_delete, buf, { force = true })
        end
        coroutine.resume(handler, { accepted = accepted, paths = paths })
      end)
    end
  end
  local function show()
    buf = waiting[preview.runId] and open(preview, answer)
  end
  waiting[preview.runId] = { client_id = client_id, answer = answer }
  if vim.fn.getcmdwintype() == "" then
    show()
  else -- no window can be split from the command-line window
    vim.api.nvim_create_autocmd("CmdwinLeave", { once = true, callback = vim.schedule_wrap(show) })
  end
  return coroutine.yield()
end

---Closes the preview of a run that has ended, or all those of a server that has gone.
---Neovim does not tell a handler that its request was cancelled.
---@param client_id integer
---@param run_id? string
function M.close(client_id, run_id)
  for id, preview in pairs(waiting) do
    if preview.client_id == client_id and (run_id == nil or run_id == id) then
      preview.answer(false)
    end
  end
end

return M
