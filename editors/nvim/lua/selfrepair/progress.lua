local panel = require("selfrepair.panel")

local M = {}

local phase_width = 21

---The client of each progress on show, by token.
---@type table<lsp.ProgressToken, integer>
local running = {}

---@param params { token: lsp.ProgressToken, value: { kind: string, message?: string } }
---@param client_id integer
function M.update(params, client_id)
  local token, value = params.token, params.value
  if value.kind == "end" then
    running[token] = nil
    panel.set(token, nil)
    return
  elseif value.kind == "begin" then
    require("selfrepair.message").dismiss()
  end
  running[token] = client_id
  local text, hint = value.message or "starting", "  :SelfRepair cancel"
  local room = math.max(panel.width() - #hint, 1)
  -- One line in one of two widths, so that the window keeps still while the model's words stream.
  if #text <= phase_width then
    room = math.min(room, phase_width)
  end
  panel.set(token, vim.fn.printf(("%%-%d.%dS"):format(room, room), text) .. hint)
end

---Removes the progress of a server that has gone, or that waits for the user.
---@param client_id integer
function M.forget(client_id)
  for token, owner in pairs(running) do
    if owner == client_id then
      M.update({ token = token, value = { kind = "end" } }, client_id)
    end
  end
end

return M
