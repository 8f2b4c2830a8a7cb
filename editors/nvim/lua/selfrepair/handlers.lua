---What the server may ask of the editor. Each module loads when its first message comes.
---@type table<string, lsp.Handler>
local handlers = {}

handlers["workspace/applyEdit"] = function(_, params)
  return require("selfrepair.edit").apply(params.edit)
end

handlers["$/progress"] = function(err, params, ctx)
  if (require("selfrepair.config").get() or {}).progress ~= false then
    require("selfrepair.progress").update(params, ctx.client_id)
  end
  return vim.lsp.handlers["$/progress"](err, params, ctx)
end

handlers["window/showMessage"] = function(_, params)
  require("selfrepair.message").relay(params.message, params.type)
end

-- The server asks about trust as soon as a file opens, where a prompt would swallow
-- the user's first keys. So the question is put only when a command waits for it.
handlers["window/showMessageRequest"] = function(err, params, ctx)
  local client = vim.lsp.get_client_by_id(ctx.client_id)
  local asked = vim.iter(vim.tbl_values(client and client.requests or {})):any(function(request)
    return request.method == "workspace/executeCommand"
  end)
  if asked or vim.tbl_get(params, "actions", 1, "title") ~= "Trust" then
    return vim.lsp.handlers["window/showMessageRequest"](err, params, ctx)
  end
  require("selfrepair.message").show("this folder is not checked until you run :SelfRepair trust")
  return vim.NIL
end

---@async
handlers["selfrepair/preview"] = function(_, params, ctx)
  require("selfrepair.progress").forget(ctx.client_id)
  return require("selfrepair.preview").ask(params, ctx.client_id)
end

---@async
handlers["selfrepair/quickFixes"] = function(_, params)
  return require("selfrepair.borrow").quick_fixes(params)
end

handlers["selfrepair/result"] = function(_, params, ctx)
  require("selfrepair.preview").close(ctx.client_id, params.result.runId)
  require("selfrepair.result").show(params, ctx.client_id)
end

handlers["selfrepair/status"] = function(_, params, ctx)
  require("selfrepair.client").set_status(ctx.client_id, params)
end

return handlers
