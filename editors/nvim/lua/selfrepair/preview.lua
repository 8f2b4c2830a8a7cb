---Shows a whole patch as one diff, since only the whole patch was verified.
local M = {}

---@class selfrepair.Preview
---@field runId string
---@field message string
---@field doubts string[]
---@field diff string

---The previews that await an answer, by run.
---@type table<string, { client_id: integer, answer: fun(accepted: boolean) }>
local waiting = {}

---@param preview selfrepair.Preview
---@param answer fun(accepted: boolean)
---@return integer buf
local function open(preview, answer)
  local lines = { "# " .. preview.message }
  for _, doubt in ipairs(preview.doubts) do
    table.insert(lines, "# Look first: " .. doubt)
  end
  table.insert(lines, preview.diff)
  -- Someone who is typing keeps the focus, or their next Enter would accept.
  local buf = require("selfrepair.scratch").open("preview/" .. preview.runId:sub(-8), lines, {
    enter = vim.api.nvim_get_mode().mode == "n",
    winbar = "Self-repair preview%=<Enter> here applies it, q rejects it",
  })
  vim.keymap.set("n", "<CR>", function()
    answer(true)
  end, { buffer = buf, desc = "Apply the repair" })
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
---@return { accepted: boolean }
function M.ask(preview, client_id)
  local handler, buf = coroutine.running(), nil
  ---@param accepted boolean
  local function answer(accepted)
    if waiting[preview.runId] then
      waiting[preview.runId] = nil
      vim.schedule(function()
        if buf then
          pcall(vim.api.nvim_buf_delete, buf, { force = true })
        end
        coroutine.resume(handler, accepted)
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
  return { accepted = coroutine.yield() }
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
