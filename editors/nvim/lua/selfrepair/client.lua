---Starts one server for each repository, and attaches buffers to it.
local root = require("selfrepair.root")

local M = {}

---@type table<integer, selfrepair.Status>
local statuses = {}
---What waits for a client that is still starting, by its id.
---@type table<integer, fun(client: vim.lsp.Client)[]>
local queued = {}

---Why no server can start. It is said once, and holds until a command tries again.
---@type string?
M.problem = nil

---@param problem string?
local function give_up(problem)
  M.problem = problem
  require("selfrepair.message").show(tostring(problem), vim.log.levels.WARN)
end

---@param client vim.lsp.Client
local function on_init(client)
  -- Scheduled, so that the server hears of the open buffers before any command.
  vim.schedule(function()
    -- After a crash or a restart, other buffers of the repository may hold unsaved text.
    for _, buf in ipairs(vim.api.nvim_list_bufs()) do
      if root.of_buffer(buf) == client.root_dir then
        vim.lsp.buf_attach_client(buf, client.id)
      end
    end
    for _, action in ipairs(queued[client.id] or {}) do
      action(client)
    end
    queued[client.id] = nil
  end)
end

---@param client_id integer
local function on_exit(_, _, client_id)
  statuses[client_id], queued[client_id] = nil, nil
  require("selfrepair.progress").forget(client_id)
  require("selfrepair.preview").close(client_id)
end

---Returns the client for a root, and starts it if need be.
---@param dir string
---@return vim.lsp.Client?
function M.start(dir)
  for _, client in ipairs(vim.lsp.get_clients({ name = "selfrepair", _uninitialized = true })) do
    if client.root_dir == dir and not client:is_stopped() then
      return client
    end
  end
  if M.problem then
    return nil
  end
  local options, bad_option = require("selfrepair.config").get()
  if not options then
    return give_up(bad_option)
  end
  local cmd, missing = require("selfrepair.binary").find(options)
  if not cmd then
    return give_up(missing)
  end
  local id = vim.lsp.start({
    name = "selfrepair",
    cmd = cmd,
    root_dir = dir,
    -- Not `settings`: the server treats those as a workspace's, which may only tighten.
    init_options = next(options.settings or {}) and options.settings or nil,
    capabilities = {
      workspace = { workspaceEdit = { documentChanges = true, resourceOperations = { "create", "delete" } } },
      experimental = { selfrepair = { preview = true, events = true, status = true, quickFixes = true } },
    },
    handlers = require("selfrepair.handlers"),
    on_init = on_init,
    on_attach = function(_, buf)
      require("selfrepair.diagnostics").forward(buf)
    end,
    on_exit = vim.schedule_wrap(on_exit),
  }, { attach = false })
  return id and vim.lsp.get_client_by_id(id) or nil
end

---Attaches a buffer to its repository's server.
---@param buf integer
---@return vim.lsp.Client?
function M.attach(buf)
  local dir = root.of_buffer(buf)
  local client = dir and M.start(dir)
  if client then
    vim.lsp.buf_attach_client(buf, client.id)
  end
  return client
end

---Runs an action once a client can take requests.
---@param client vim.lsp.Client
---@param action fun(client: vim.lsp.Client)
function M.when_ready(client, action)
  if client.initialized then
    action(client)
  else
    queued[client.id] = vim.list_extend(queued[client.id] or {}, { action })
  end
end

function M.restart()
  M.problem = nil
  for _, client in ipairs(vim.lsp.get_clients({ name = "selfrepair", _uninitialized = true })) do
    client:stop()
  end
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    M.attach(buf)
  end
end

---@param client_id integer
---@param status selfrepair.Status
function M.set_status(client_id, status)
  statuses[client_id] = status
  vim.api.nvim_exec_autocmds("User", { pattern = "SelfRepairStatus", modeline = false, data = status })
  vim.cmd.redrawstatus({ bang = true })
end

---@param buf integer
---@return selfrepair.Status?
function M.status(buf)
  local client = vim.lsp.get_clients({ name = "selfrepair", bufnr = buf })[1]
  return client and statuses[client.id]
end

return M
