---What the scenarios share. editors/nvim_test.go supplies the folder, the server and the model.
local T = { messages = {}, progress = {}, results = {} }

---Waits for a condition. The limit only keeps a failing test from hanging.
function T.await(what, holds)
  assert(vim.wait(120000, holds, 10), "still waiting for " .. what)
  return holds()
end

function T.equal(got, want)
  assert(vim.deep_equal(got, want), ("got %s, want %s"):format(vim.inspect(got), vim.inspect(want)))
end

function T.contains(text, part)
  assert(text:find(part, 1, true), ("%q is not in:\n%s"):format(part, text))
end

---Loads the plugin as a plugin manager would.
function T.load(options)
  vim.g.selfrepair = options
  vim.opt.runtimepath:append(vim.env.PLUGIN)
  vim.cmd.runtime("plugin/selfrepair.lua")
end

---Loads the plugin and opens p.go, in a folder that is trusted unless the settings say otherwise.
function T.open(settings)
  T.load({ cmd = { vim.env.SERVER, "lsp" }, settings = vim.tbl_extend("keep", settings or {}, { trusted = true }) })
  vim.cmd.edit("p.go")
end

function T.text(name)
  return table.concat(vim.api.nvim_buf_get_lines(name and vim.fn.bufadd(name) or 0, 0, -1, true), "\n") .. "\n"
end

function T.disk(name)
  return table.concat(vim.fn.readfile(name), "\n") .. "\n"
end

function T.await_text(part)
  T.await(part, function()
    return T.text("p.go"):find(part, 1, true)
  end)
end

local function await_in(list, part)
  return T.await(part, function()
    return vim.iter(list):find(function(text)
      return text:find(part, 1, true)
    end)
  end)
end

function T.await_message(part)
  return await_in(T.messages, part)
end

function T.await_progress(part)
  return await_in(T.progress, part)
end

function T.await_state(state)
  T.await("the state " .. state, function()
    return (require("selfrepair").status() or {}).state == state
  end)
end

---Waits for the next run to end, and returns its result.
function T.result()
  T.await("a result", function()
    return T.results[1]
  end)
  return table.remove(T.results, 1)
end

function T.ours()
  return vim.tbl_filter(function(diagnostic)
    return diagnostic.source == "selfrepair"
  end, vim.diagnostic.get(0))
end

function T.go_to_problem()
  local diagnostic = T.await("a diagnostic", function()
    return T.ours()[1]
  end)
  vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
end

---Picks the only code action at the cursor, and returns its title.
function T.lightbulb()
  local title
  vim.ui.select = function(items, _, choose)
    T.equal(#items, 1)
    title = items[1].action.title
    choose(items[1])
  end
  vim.lsp.buf.code_action()
  return T.await("a code action", function()
    return title
  end)
end

function T.preview()
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.startswith(vim.api.nvim_buf_get_name(buf), "selfrepair://preview")
  end)
end

function T.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mx", false)
end

---Lets the scripted model finish a held reply.
function T.release()
  local address = vim.env.SELFREPAIR_BASE_URL:gsub("^http://", "")
  vim.fn.chansend(vim.fn.sockconnect("tcp", address, vim.empty_dict()), "POST /release HTTP/1.0\r\n\r\n")
end

vim.notify = function(text)
  table.insert(T.messages, text)
end

vim.api.nvim_create_autocmd("LspProgress", {
  callback = function(event)
    local value = event.data.params.value
    table.insert(T.progress, value.kind .. " " .. (value.message or ""))
  end,
})

vim.api.nvim_create_autocmd("LspAttach", {
  callback = function(event)
    local handlers = vim.lsp.get_client_by_id(event.data.client_id).handlers
    local handle = handlers["selfrepair/result"]
    if not handle then
      return false
    end
    handlers["selfrepair/result"] = function(err, params, ctx)
      handle(err, params, ctx)
      table.insert(T.results, params.result)
    end
    return true
  end,
})

return T
