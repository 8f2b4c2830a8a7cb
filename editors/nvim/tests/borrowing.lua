-- The quick fixes of other language servers, in a language that has no rules.
local T = require("kit")

local S = {}

local function open()
  T.load({ cmd = { vim.env.SERVER, "lsp" }, settings = { trusted = true, repair = { onSave = "off" } } })
  vim.cmd.edit("tax.lua")
end

local function await_diagnostics(count)
  T.await("the other server's diagnostics", function()
    return #vim.diagnostic.get(0) - #T.ours() >= count
  end)
end

local function start_lua_ls()
  local own = vim.env.XDG_STATE_HOME
  local cmd = { "lua-language-server", "--logpath", own .. "/log", "--metapath", own .. "/meta" }
  vim.lsp.start({ name = "lua_ls", cmd = cmd, root_dir = vim.fn.getcwd() })
end

---Starts a server inside Neovim that marks `!=`, counts bytes, and has a function for each request that it answers.
local function start_server(name, answers)
  local asked, id, closed = {}, 0, false
  local column = T.text():match("\n(.-)!="):len()
  local range = { start = { line = 1, character = column }, ["end"] = { line = 1, character = column + 2 } }
  function answers.initialize()
    local capabilities = { positionEncoding = "utf-8", codeActionProvider = { resolveProvider = true } }
    return { capabilities = vim.tbl_extend("error", capabilities, { textDocumentSync = 1 }) }
  end
  function answers.shutdown() end
  local function cmd(editor)
    local function close()
      closed = true
      editor.on_exit(0, 0)
    end
    return {
      request = function(method, params, reply)
        id, asked[method] = id + 1, true
        if answers[method] then
          reply(nil, answers[method](params, range))
        end
        return true, id
      end,
      notify = function(method, params)
        asked[method] = true
        if method == "textDocument/didOpen" then
          local diagnostics = { { range = range, severity = 1, source = name, message = "no such operator" } }
          local published = { uri = params.textDocument.uri, diagnostics = diagnostics }
          editor.notification("textDocument/publishDiagnostics", published)
        elseif method == "exit" then
          close()
        end
        return true
      end,
      is_closing = function()
        return closed
      end,
      terminate = close,
    }
  end
  vim.lsp.start({ name = name, cmd = cmd, root_dir = vim.fn.getcwd() })
  return asked
end

-- The compiler shows the second error only once the first is gone.
function S.borrowed_fix()
  open()
  start_lua_ls()
  await_diagnostics(2)
  vim.cmd("SelfRepair file")
  local result = T.result()
  T.equal({ result.outcome, result.applied, result.modelCalls }, { "fixed", true, 0 })
  T.equal(T.text(), (T.disk("tax.lua"):gsub("!=", "~=")))
  T.await_message("passed luac")
end

function S.borrowed_for_an_unread_log()
  open()
  start_lua_ls()
  await_diagnostics(1)
  vim.cmd("SelfRepair project")
  T.equal(T.result().outcome, "fixed")
  T.equal(T.text(), (T.disk("tax.lua"):gsub("!=", "~=")))
end

-- All that the server can write for an unknown name is a comment that hides it.
function S.borrowed_suppression()
  open()
  start_lua_ls()
  await_diagnostics(1)
  vim.cmd("SelfRepair file")
  T.equal(T.result().applied, false)
  T.equal(T.text(), T.disk("tax.lua"))
  vim.cmd("SelfRepair log")
  T.await("the log", function()
    return vim.api.nvim_buf_get_name(0) == "selfrepair://log"
  end)
  T.contains(T.text(), "from lua_ls silences a check")
end

function S.borrowed_from_odd_servers()
  open()
  local uri, command = vim.uri_from_bufnr(0), { title = "Run", command = "lazy.run" }
  local mute = start_server("mute", {})
  local lazy = start_server("lazy", {
    ["textDocument/codeAction"] = function()
      return { command, { title = "Use ~=", kind = "quickfix", command = command } }
    end,
    ["codeAction/resolve"] = function(action, range)
      return vim.tbl_extend("error", action, { edit = { changes = { [uri] = { { range = range, newText = "~=" } } } } })
    end,
  })
  await_diagnostics(2)
  vim.cmd("SelfRepair file")
  T.equal(T.result().outcome, "fixed")
  T.equal(T.text(), (T.disk("tax.lua"):gsub("!=", "~=")))
  T.equal({ mute["$/cancelRequest"], lazy["workspace/executeCommand"] }, { true })
end

return S
