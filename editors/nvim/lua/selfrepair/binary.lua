local M = {}

local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")

---The build hook's binary comes first, since it is of the same version as the plugin.
---Go's own folder comes last, for an editor that was started without the shell's PATH.
---@return string[]
local function candidates()
  local separator = vim.fn.has("win32") == 1 and ";" or ":"
  local gopath = vim.split(vim.env.GOPATH or "~/go", separator)[1]
  local gobin = vim.fs.normalize(vim.env.GOBIN or gopath .. "/bin")
  return { plugin .. "/bin/selfrepair", "selfrepair", gobin .. "/selfrepair" }
end

---Finds the command that starts the server.
---@param options selfrepair.Options
---@return string[]? cmd
---@return string? problem
function M.find(options)
  if options.cmd then
    if vim.fn.executable(options.cmd[1]) == 1 then
      return options.cmd
    end
    return nil, ("vim.g.selfrepair.cmd names %s, which is not an executable"):format(options.cmd[1])
  end
  for _, candidate in ipairs(candidates()) do
    if vim.fn.executable(candidate) == 1 then
      return { vim.fn.exepath(candidate), "lsp" }
    end
  end
  local advice = "the selfrepair binary was not found. Run `go build -o editors/nvim/bin/ ./cmd/selfrepair`"
    .. " in %s, then :SelfRepair restart"
  return nil, advice:format(vim.fn.fnamemodify(vim.fn.resolve(plugin), ":h:h:~"))
end

return M
