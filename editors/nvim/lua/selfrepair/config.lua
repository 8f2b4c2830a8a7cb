local M = {}

---@class selfrepair.Options
---@field cmd? string[] The command that starts the server.
---@field settings? table<string, any> The user's own settings, which the server validates.
---@field progress? boolean False leaves progress to another plugin.

---@type table<string, { wanted: string, valid: fun(value: any): boolean }>
local known = {
  cmd = {
    wanted = 'a list of strings, such as { "selfrepair", "lsp" }',
    valid = function(value)
      return vim.islist(value)
        and #value > 0
        and vim.iter(value):all(function(word)
          return type(word) == "string"
        end)
    end,
  },
  settings = {
    wanted = 'a table, such as { repair = { onSave = "apply" } }',
    valid = function(value)
      return type(value) == "table" and value[1] == nil and (pcall(vim.json.encode, value))
    end,
  },
  progress = {
    wanted = "true or false",
    valid = function(value)
      return type(value) == "boolean"
    end,
  },
}

---Reads vim.g.selfrepair, anew each time, so that it can be set after the plugin has loaded.
---@return selfrepair.Options? options
---@return string? problem
function M.get()
  local options = vim.g.selfrepair
  if options == nil then
    return {}
  elseif type(options) ~= "table" then
    return nil, "vim.g.selfrepair must be a table"
  end
  for name, value in vim.spairs(options) do
    if not known[name] then
      return nil, ("vim.g.selfrepair.%s is not an option; there are cmd, settings and progress"):format(name)
    elseif not known[name].valid(value) then
      return nil, ("vim.g.selfrepair.%s must be %s"):format(name, known[name].wanted)
    end
  end
  return options
end

return M
