-- The plugin's own duties, which need no repair.
local T = require("kit")

local S = {}

local quiet = { repair = { watch = false } }

local function client_of(buf)
  return T.await("a client", function()
    return vim.lsp.get_clients({ bufnr = buf })[1]
  end)
end

local function health()
  vim.cmd("silent checkhealth selfrepair")
  local report = T.text()
  vim.cmd.bwipeout()
  return report
end

function S.stale_edits()
  T.open(quiet)
  local client = client_of(0)
  vim.cmd.edit("q.go")
  local function change(name, version)
    local start = { line = 0, character = 0 }
    return {
      textDocument = { uri = vim.uri_from_bufnr(vim.fn.bufadd(name)), version = version },
      edits = { { range = { start = start, ["end"] = start }, newText = "// edited\n" } },
    }
  end
  local function apply(second)
    return client.handlers["workspace/applyEdit"](nil, { edit = { documentChanges = { change("p.go", 0), second } } })
  end
  local function refused(second, reason)
    T.equal(apply(second), { applied = false, failureReason = reason })
    T.equal(T.text("p.go"), T.disk("p.go"))
  end

  -- Neovim alone would let this through twice over: it is not the first file, and its version is 0.
  vim.fn.append("$", "// typed")
  refused(change("q.go", 0), "q.go has changed")
  refused(change("q.go", nil), "q.go has changed")
  refused({ kind = "create", uri = vim.uri_from_fname(vim.fs.abspath("go.mod")) }, "go.mod already exists")
  local current = change("q.go", vim.lsp.util.buf_versions[vim.fn.bufnr()])
  vim.bo.modifiable = false
  refused(current, "q.go is not modifiable")
  vim.bo.modifiable = true
  T.equal(apply(current), { applied = true })
  T.equal(T.text("q.go"), "// edited\n" .. T.disk("q.go") .. "// typed\n")
end

function S.attaching()
  vim.fn.mkdir(".git")
  vim.cmd.edit("web/package.json")
  local early = vim.fn.bufnr()
  T.open(quiet)
  local client = client_of(0)
  T.equal(client.root_dir, vim.fs.normalize(vim.fn.getcwd()))
  T.equal(client_of(early).id, client.id)
  T.equal(client.settings, {})
  for _, name in ipairs({ "node_modules/x/index.js", ".git/COMMIT_EDITMSG", "other://p.go", "web" }) do
    vim.cmd.edit(name)
    T.equal({ name, vim.lsp.get_clients({ bufnr = 0 }) }, { name, {} })
  end
  T.equal(#vim.lsp.get_clients(), 1)
end

function S.positions()
  T.open(quiet)
  client_of(0)
  vim.fn.setline(1, "é😀x")
  vim.diagnostic.set(vim.api.nvim_create_namespace("other"), 0, { { lnum = 0, col = 6, end_col = 99, message = "x" } })
  local range = require("selfrepair.diagnostics").get(vim.fn.bufnr(), function()
    return true
  end)[1].range
  T.equal({ range.start.character, range["end"].character }, { 3, 4 })
end

function S.hostile_names()
  T.open(quiet)
  client_of(0)
  local buf = vim.fn.bufadd("\27[31mré\7d\194\155 %{x}.go")
  vim.fn.bufload(buf)
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, { "edited" })
  require("selfrepair.edit").report_hidden({ { uri = vim.uri_from_bufnr(buf) } })
  T.await_message("hidden buffers: réd %{x}.go (")
end

function S.bad_options()
  T.load()
  vim.cmd.edit(".")
  for named, options in pairs({
    ["vim.g.selfrepair must be a table"] = "on",
    ["vim.g.selfrepair.setings is not an option"] = { setings = {} },
    ["vim.g.selfrepair.cmd must be a list"] = { cmd = "selfrepair lsp" },
    ["vim.g.selfrepair.cmd names no-such-program"] = { cmd = { "no-such-program" } },
  }) do
    vim.g.selfrepair = options
    vim.cmd("SelfRepair project")
    T.await_message(named)
    T.contains(health(), named)
  end
  vim.g.selfrepair = { cmd = { vim.env.SERVER, "lsp" }, settings = { repair = { onSafe = "apply" } } }
  vim.cmd("SelfRepair project")
  T.await_message("your editor settings: repair.onSafe")
end

function S.binary()
  -- A copy of the plugin has no bin folder, whatever was built in this clone.
  local plugin = vim.fs.abspath("plugin")
  for name, kind in vim.fs.dir(vim.env.PLUGIN, { depth = 3 }) do
    if kind == "file" and vim.endswith(name, ".lua") then
      vim.fn.mkdir(vim.fs.dirname(plugin .. "/" .. name), "p")
      assert(vim.uv.fs_copyfile(vim.env.PLUGIN .. "/" .. name, plugin .. "/" .. name))
    end
  end
  vim.env.PLUGIN, vim.env.PATH, vim.env.GOBIN = plugin, vim.fs.abspath("path"), vim.fs.abspath("gobin")
  T.load()
  vim.cmd.edit("p.go")
  vim.cmd.edit("go.mod")
  T.await_message("go build -o editors/nvim/bin/")
  T.contains(health(), "binary was not found")
  T.equal(#T.messages, 1)

  for _, dir in ipairs({ vim.env.GOBIN, vim.env.PATH, plugin .. "/bin" }) do
    local binary = dir .. "/" .. vim.fs.basename(vim.env.SERVER)
    vim.fn.mkdir(dir)
    assert(vim.uv.fs_symlink(vim.env.SERVER, binary))
    T.equal(require("selfrepair.binary").find({}), { binary, "lsp" })
  end
  vim.cmd("SelfRepair restart")
  client_of(0)
end

function S.checkhealth()
  T.open(quiet)
  client_of(0)
  local report = health()
  T.contains(report, "OK selfrepair ")
  T.contains(report, vim.fs.normalize(vim.fn.getcwd()) .. ": idle")
  assert(not report:find("ERROR") and not report:find("WARNING"), report)
end

-- The tags are committed, because most managers make none for a plugin in a subfolder.
function S.help()
  T.load()
  local help = vim.env.PLUGIN .. "/doc/selfrepair.txt"
  vim.fn.mkdir("doc")
  assert(vim.uv.fs_copyfile(help, "doc/selfrepair.txt"))
  vim.cmd.helptags("doc")
  T.equal(T.disk(vim.env.PLUGIN .. "/doc/tags"), T.disk("doc/tags"))
  for link in T.disk(help):gmatch("|(%S+)|") do
    vim.cmd.help(link)
  end

  vim.cmd.help(":SelfRepair")
  local names = vim.fn.getcompletion("SelfRepair ", "cmdline")
  T.equal(names, { "cancel", "file", "line", "log", "pause", "project", "restart", "resume", "trust", "undo" })
  for _, name in ipairs(names) do
    T.contains(T.text(), "SelfRepair " .. name)
    T.contains(vim.fn.maparg(("<Plug>(selfrepair-%s)"):format(name), "n"), name)
  end
  vim.cmd("SelfRepair everything")
  T.await_message('no subcommand "everything"')
end

return S
