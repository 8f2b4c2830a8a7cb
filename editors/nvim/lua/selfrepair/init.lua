---The plugin's public functions. Every other module is private.
local M = {}

---@class selfrepair.Status
---@field state "idle"|"checking"|"repairing"|"paused"|"resting"|"untrusted"
---@field problems integer
---@field prepared? string The title of a fix that is ready.
---@field unchecked? string The extensions of the source files that no check reads.

---Tells where things stand in a buffer's repository, or nil if no server has said.
---@param buf? integer The current buffer by default.
---@return selfrepair.Status?
function M.status(buf)
  return require("selfrepair.client").status(buf or 0)
end

---Returns a few words for a status line, or "" when there is nothing to say.
---@return string
function M.statusline()
  local status = M.status()
  if status and status.state ~= "idle" then
    return "Self-repair: " .. status.state
  end
  if status and status.prepared then
    return "Self-repair: fix ready"
  end
  return status and status.unchecked and ("Self-repair: %s not checked"):format(status.unchecked) or ""
end

return M
