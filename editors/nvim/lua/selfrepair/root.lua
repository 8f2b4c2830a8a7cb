---Decides which folder a server is started for. The server finds the projects inside it.
local M = {}

local workspaces = { ".selfrepair.toml", "go.work", "pnpm-workspace.yaml", "settings.gradle", "settings.gradle.kts" }

-- stylua: ignore
local manifests = {
  "go.mod", "package.json", "tsconfig.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt",
  "Cargo.toml", "CMakeLists.txt", "compile_commands.json", "meson.build", "Makefile",
  "pom.xml", "build.gradle", "build.gradle.kts",
}

-- "Go to definition" leads into these, and they have manifests, but they are not the user's to repair.
local foreign = { "/.git/", "/node_modules/", "/site-packages/", "/pkg/mod/", "/.cargo/registry/", "/lib/rustlib/" }

---@param path string
---@return boolean
local function is_foreign(path)
  for _, part in ipairs(foreign) do
    if path:find(part, 1, true) then
      return true
    end
  end
  local module = vim.fs.root(path, "go.mod")
  return module ~= nil and vim.uv.fs_stat(module .. "/builtin/builtin.go") ~= nil and vim.endswith(module, "/src")
end

---Returns the repository that holds a file or folder, or else its nearest project.
---@param path string
---@return string?
function M.of_path(path)
  path = vim.fs.normalize(path, { expand_env = false })
  if is_foreign(path) then
    return nil
  end
  for _, markers in ipairs({ { ".git" }, workspaces, manifests }) do
    local marker = vim.fs.find(markers, { path = path, upward = true })[1]
    local root = marker and vim.fs.dirname(marker)
    -- A repository of dotfiles must not make the server watch the whole home folder.
    if root and root ~= vim.fs.normalize("~") then
      return root
    end
  end
  return nil
end

---Returns the root for a buffer that holds a real file.
---@param buf integer
---@return string?
function M.of_buffer(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  local real = vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == "" and not vim.bo[buf].binary
  if not real or name == "" or name:find("^%a[%w+.-]+://") or vim.fn.isdirectory(name) == 1 then
    return nil
  end
  return M.of_path(name)
end

return M
