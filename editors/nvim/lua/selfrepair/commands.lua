---The subcommands of :SelfRepair.
local clients = require("selfrepair.client")
local message = require("selfrepair.message")
local root = require("selfrepair.root")

local M = {}

---@param text string
local function warn(text)
  message.show(text, vim.log.levels.WARN)
end

---@param client vim.lsp.Client
---@param name string
---@param argument table?
---@param done? fun(result: any)
---@param failed? fun(reason: string)
local function execute(client, name, argument, done, failed)
  clients.when_ready(client, function()
    -- With no buffer named, Neovim first sends the pending changes of all of them.
    local params = { command = "selfrepair." .. name, arguments = { argument } }
    client:request("workspace/executeCommand", params, function(err, result)
      if err then
        (failed or warn)(err.message)
      elseif done then
        done(result)
      end
    end)
  end)
end

---Finds what a command is about: the current file, or else, as from the quickfix
---window, the previous window's file or the working directory.
---@return vim.lsp.Client? client
---@return string? uri
local function target()
  clients.problem = nil
  for _, buf in ipairs({ vim.api.nvim_get_current_buf(), vim.fn.winbufnr(vim.fn.winnr("#")) }) do
    if buf > 0 and root.of_buffer(buf) then
      return clients.attach(buf), vim.uri_from_bufnr(buf)
    end
  end
  local dir = root.of_path(vim.fn.getcwd())
  if not dir then
    return warn("no project here: there is no repository, manifest or .selfrepair.toml above")
  end
  return clients.start(dir), vim.uri_from_fname(vim.fn.getcwd())
end

---@param argument table
local function repair_buffer(argument)
  if not root.of_buffer(vim.api.nvim_get_current_buf()) then
    return warn("this buffer is not a file of a project")
  end
  local client, uri = target()
  if client then
    execute(client, "repair", vim.tbl_extend("error", argument, { uri = uri }))
  end
end

---@param range? [integer, integer]
---@return lsp.Diagnostic[]
local function problems_in(range)
  local first, last = unpack(range or { vim.fn.line("."), vim.fn.line(".") })
  return require("selfrepair.diagnostics").get(vim.api.nvim_get_current_buf(), function(diagnostic)
    return diagnostic.lnum < last and (diagnostic.end_lnum or diagnostic.lnum) + 1 >= first
  end)
end

---@type table<string, fun(range?: [integer, integer])>
local subcommands = {}

function subcommands.line(range)
  local problems = problems_in(range)
  if #problems == 0 then
    return message.show("no error or warning here; try :SelfRepair file or :SelfRepair project")
  end
  repair_buffer({ diagnostics = problems })
end

function subcommands.file()
  repair_buffer({ scope = "file" })
end

function subcommands.project()
  local client, uri = target()
  if client then
    execute(client, "repair", { uri = uri })
  end
end

function subcommands.resume()
  local stopped = require("selfrepair.result").resumable
  local client = stopped and vim.lsp.get_client_by_id(stopped.client_id)
  if not (stopped and client) then
    return message.show("no run has stopped that could go on")
  end
  vim.ui.input({ prompt = "A hint for the model (optional): " }, function(intent)
    if intent then
      execute(client, "repair", { uri = stopped.root, runId = stopped.run_id, intent = intent })
    end
  end)
end

-- The user may have moved to another repository since the run began, so every server is told.
function subcommands.cancel()
  local running, cancelled = vim.lsp.get_clients({ name = "selfrepair" }), 0
  local left = #running
  local function finish()
    if left == 0 and cancelled == 0 then
      message.show("nothing is running")
    end
  end
  for _, client in ipairs(running) do
    execute(client, "cancel", nil, function(result)
      left, cancelled = left - 1, cancelled + result.cancelled
      finish()
    end)
  end
  finish()
end

function subcommands.undo()
  local client = target()
  if client then
    execute(client, "undo", nil, function(result)
      require("selfrepair.edit").report_hidden(result.files)
    end)
  end
end

function subcommands.pause()
  local client = target()
  if client then
    execute(client, "pause", nil, function(result)
      message.show(result.paused and "background work is paused; :SelfRepair pause resumes it" or "resumed")
    end)
  end
end

function subcommands.log()
  local history = #message.history > 0 and vim.list_extend({ "", "Messages:" }, message.history) or {}
  ---@param text string
  local function show(text)
    if vim.fn.bufexists("selfrepair://log") == 1 then
      vim.api.nvim_buf_delete(vim.fn.bufadd("selfrepair://log"), { force = true })
    end
    local lines = vim.list_extend({ vim.trim(text) }, history)
    require("selfrepair.scratch").open("log", lines, { enter = true, winbar = "Self-repair log%=q closes it" })
  end
  local client = target()
  if not client then
    return show("No server is running.")
  end
  execute(client, "showRun", nil, function(result)
    show(result.text)
  end, show)
end

function subcommands.trust()
  local client, uri = target()
  if client then
    execute(client, "trust", { uri = uri }, function(result)
      message.show(result.trusted and "this folder is trusted" or "nothing runs until you trust this folder")
    end)
  end
end

subcommands.restart = clients.restart

---@param lead string
---@return string[]
function M.complete(lead)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

---@param name string With none, the line if it has a problem, or else the file.
---@param range? [integer, integer]
function M.run(name, range)
  name = vim.trim(name)
  if name == "" then
    name = (range or #problems_in() > 0) and "line" or "file"
  end
  message.dismiss()
  if not subcommands[name] then
    return warn(("there is no subcommand %q; there are %s"):format(name, table.concat(M.complete(""), ", ")))
  end
  subcommands[name](range)
end

return M
