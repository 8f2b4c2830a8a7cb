---Gives the server other tools' diagnostics, which Neovim leaves out of a code action's context.
local M = {}

---@param buf integer
---@param row integer
---@param byte integer
---@return lsp.Position
local function position(buf, row, byte)
  local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
  return { line = row, character = vim.str_utfindex(line, "utf-16", math.max(math.min(byte, #line), 0), false) }
end

---Returns the errors and warnings of a buffer that a filter keeps, as the protocol spells them.
---@param buf integer
---@param keep fun(diagnostic: vim.Diagnostic): boolean
---@return lsp.Diagnostic[]
function M.get(buf, keep)
  local serious = vim.diagnostic.get(buf, { severity = { min = vim.diagnostic.severity.WARN } })
  return vim.tbl_map(function(d)
    return {
      range = {
        start = position(buf, d.lnum, d.col),
        ["end"] = position(buf, d.end_lnum or d.lnum, d.end_col or d.col),
      },
      severity = d.severity,
      source = d.source,
      code = d.code,
      message = d.message,
    }
  end, vim.tbl_filter(keep, serious))
end

---@param buf integer
local function send(buf)
  for _, client in ipairs(vim.lsp.get_clients({ name = "selfrepair", bufnr = buf })) do
    local others = M.get(buf, function(diagnostic)
      return diagnostic.source ~= "selfrepair"
    end)
    ---@diagnostic disable-next-line: param-type-mismatch
    client:notify("selfrepair/diagnostics", { uri = vim.uri_from_bufnr(buf), diagnostics = others })
  end
end

local group = vim.api.nvim_create_augroup("selfrepair.diagnostics", {})

---Forwards a buffer's diagnostics, now and whenever they change.
---@param buf integer
function M.forward(buf)
  local due = false
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = group,
    buffer = buf,
    callback = function()
      -- A tool that clears its diagnostics and sets them again makes one notification.
      if not due then
        due = true
        vim.schedule(function()
          due = false
          if vim.api.nvim_buf_is_loaded(buf) then
            send(buf)
          end
        end)
      end
    end,
  })
  send(buf)
end

return M
