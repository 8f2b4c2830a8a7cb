---Asks a buffer's other language servers for their quick fixes. It applies none, and runs no command.
local M = {}

---@class selfrepair.QuickFixRequest
---@field uri string
---@field lines integer[]
---@field waitMs integer

---@class selfrepair.QuickFix
---@field line integer
---@field message string
---@field source string
---@field encoding string
---@field action lsp.CodeAction

---Returns a server's own diagnostics on a line, as it sent them.
---@param client vim.lsp.Client
---@param buf integer
---@param line integer
---@return lsp.Diagnostic[]
local function diagnostics_of(client, buf, line)
  local own = {}
  -- A server has one namespace for those that it pushes, and others for those that are pulled.
  local mark = ("lsp.%s.%d."):format(client.name, client.id)
  for _, d in ipairs(vim.diagnostic.get(buf, { lnum = line })) do
    if (vim.diagnostic.get_namespace(d.namespace).name .. "."):find(mark, 1, true) then
      own[#own + 1] = vim.tbl_get(d, "user_data", "lsp")
    end
  end
  return own
end

---Answers once every server has, or with what has come when the time is up.
---@async
---@param params selfrepair.QuickFixRequest
---@return { fixes: selfrepair.QuickFix[] }
function M.quick_fixes(params)
  local buf, thread = vim.uri_to_bufnr(params.uri), coroutine.running()
  local fixes, over = {}, false
  ---What cancels each request that is under way.
  ---@type table<function, true>
  local pending = {}

  local function finish()
    if not over then
      over = true
      vim.schedule(function()
        assert(coroutine.resume(thread))
      end)
    end
  end

  ---@param client vim.lsp.Client
  ---@param method "textDocument/codeAction"|"codeAction/resolve"
  ---@param request table
  ---@param use fun(result: table)
  local function ask(client, method, request, use)
    local id, sent
    local function cancel()
      client:cancel_request(id or 0)
    end
    pending[cancel] = true
    sent, id = client:request(method, request, function(_, result)
      if type(result) == "table" and not over then
        use(result)
      end
      pending[cancel] = nil
      -- Scheduled, since a server inside Neovim answers before the next one has been asked.
      vim.schedule(function()
        if not next(pending) then
          finish()
        end
      end)
    end, buf)
    if not sent then
      pending[cancel] = nil
    end
  end

  ---@param client vim.lsp.Client
  ---@param line integer
  ---@param diagnostic lsp.Diagnostic
  local function borrow(client, line, diagnostic)
    local function keep(action)
      table.insert(fixes, {
        line = line,
        message = diagnostic.message,
        source = client.name,
        encoding = client.offset_encoding,
        action = action,
      })
    end
    local context = { diagnostics = { diagnostic }, only = { "quickfix" } }
    local request = { textDocument = { uri = vim.uri_from_bufnr(buf) }, range = diagnostic.range, context = context }
    ask(client, "textDocument/codeAction", request, function(actions)
      for _, action in ipairs(actions) do
        if action.edit then
          keep(action)
        elseif type(action.command) ~= "string" and client:supports_method("codeAction/resolve", buf) then
          ask(client, "codeAction/resolve", action, keep)
        end
      end
    end)
  end

  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buf, method = "textDocument/codeAction" })) do
    for _, line in ipairs(client.name ~= "selfrepair" and params.lines or {}) do
      for _, diagnostic in ipairs(diagnostics_of(client, buf, line)) do
        borrow(client, line, diagnostic)
      end
    end
  end
  if next(pending) then
    vim.defer_fn(finish, params.waitMs)
    coroutine.yield()
  end
  over = true
  for cancel in pairs(pending) do
    cancel()
  end
  return { fixes = fixes }
end

return M
