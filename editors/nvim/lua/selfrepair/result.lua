local M = {}

local title = "Self-repair"

---@class selfrepair.Problem
---@field path string
---@field line integer
---@field column integer
---@field severity string
---@field check string
---@field message string

---@class selfrepair.Result
---@field type lsp.MessageType
---@field message string
---@field root string
---@field resumable? boolean
---@field files { uri: string }[]
---@field result { runId: string, outcome: string, applied: boolean, diff: string, remaining?: selfrepair.Problem[] }

---Replaces our own list if it is the current one. Another list is never cleared, and :colder returns to it.
---@param root string
---@param problems selfrepair.Problem[]
local function fill_quickfix(root, problems)
  local ours = vim.fn.getqflist({ title = 0 }).title == title
  if not ours and #problems == 0 then
    return
  end
  local items = vim.tbl_map(function(problem)
    return {
      filename = problem.path ~= "" and vim.fs.joinpath(root, problem.path) or nil,
      lnum = problem.line,
      col = problem.column,
      type = problem.severity == "warning" and "W" or "E",
      text = ("%s (%s)"):format(problem.message, problem.check),
    }
  end, problems)
  vim.fn.setqflist({}, ours and "r" or " ", { title = title, items = items })
end

---The last run, if going on with it may get further.
---@type { client_id: integer, root: string, run_id: string }?
M.resumable = nil

---Tells how a run ended.
---@param params selfrepair.Result
---@param client_id integer
function M.show(params, client_id)
  local result, text = params.result, params.message
  M.resumable = params.resumable and { client_id = client_id, root = params.root, run_id = result.runId } or nil
  -- What remains after a patch that was not applied is in text that the user does not have.
  local current = result.applied or result.diff == ""
  if current and not vim.list_contains({ "cancelled", "conflict", "error" }, result.outcome) then
    local remaining = type(result.remaining) == "table" and result.remaining or {}
    fill_quickfix(vim.uri_to_fname(params.root), remaining)
    if #remaining > 0 then
      text = ("%s · %d left in the quickfix list"):format(text:gsub("%.$", ""), #remaining)
    end
  end
  if params.resumable then
    text = text:gsub("%.$", "") .. " · :SelfRepair resume goes on"
  end
  require("selfrepair.message").relay(text, params.type)
  if result.applied then
    require("selfrepair.edit").report_hidden(params.files)
  end
end

return M
