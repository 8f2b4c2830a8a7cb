local M = {}

---Starts the server for a buffer's project, or joins the one that is running.
---@param buf integer
function M.attach(buf)
  local root = vim.bo[buf].buftype == "" and vim.fs.root(buf, { ".git", ".selfrepair.toml", "go.work", "go.mod" })
  if not root then
    return
  end
  local options = vim.g.selfrepair or {}
  vim.lsp.start({
    name = "selfrepair",
    cmd = options.cmd or { "selfrepair", "lsp" },
    root_dir = root,
    init_options = options.settings,
  }, { bufnr = buf })
end

function M.repair_line()
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, "Self-repair")
    end,
  })
end

return M
