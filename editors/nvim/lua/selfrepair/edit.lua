---Applies workspace edits, all or nothing. Neovim's own handler checks the version
---of the first file only, never version 0, and answers "applied" for what it skipped.
local M = {}

---@param buf integer
---@return string
local function name_of(buf)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ":~:.")
end

---Says why one change cannot be made, if it cannot.
---@param change table A TextDocumentEdit or a resource operation.
---@return string?
local function obstacle(change)
  local buf = vim.uri_to_bufnr(change.uri or change.textDocument.uri)
  local loaded = vim.api.nvim_buf_is_loaded(buf)
  if change.kind == "create" then
    -- Neovim would empty a file that has appeared meanwhile.
    local exists = vim.uv.fs_stat(vim.uri_to_fname(change.uri)) or loaded and vim.bo[buf].modified
    return exists and name_of(buf) .. " already exists" or nil
  elseif change.kind then
    return nil
  end
  -- An edit with no version was made for the text on disk. From Neovim 0.12, that null is vim.NIL.
  local version = type(change.textDocument.version) == "number" and change.textDocument.version
  if version and (not loaded or vim.lsp.util.buf_versions[buf] ~= version) or not version and vim.bo[buf].modified then
    return name_of(buf) .. " has changed"
  end
  if not loaded and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf)) then
    -- A swap file raises an error here, though the buffer loads. Later, that would leave half an edit.
    pcall(vim.fn.bufload, buf)
  end
  return not vim.bo[buf].modifiable and name_of(buf) .. " is not modifiable" or nil
end

---Ends the current undo step, so that `u` takes back a repair apart from what was typed around it.
---@param changes table[]
local function break_undo(changes)
  for _, change in ipairs(changes) do
    local buf = change.textDocument and vim.uri_to_bufnr(change.textDocument.uri)
    if buf and vim.api.nvim_buf_is_loaded(buf) then
      vim.api.nvim_buf_call(buf, function()
        vim.cmd("let &l:undolevels = &l:undolevels")
      end)
    end
  end
end

---An empty buffer already has one line end, so the text of a new file would get a second.
---@param changes table[]
local function trim_new_files(changes)
  for i, change in ipairs(changes) do
    local text = change.kind == "create" and vim.tbl_get(changes, i + 1, "edits", 1)
    if text then
      text.newText = text.newText:gsub("\r?\n$", "")
    end
  end
end

---@param edit lsp.WorkspaceEdit
---@return lsp.ApplyWorkspaceEditResult
function M.apply(edit)
  local changes = edit.documentChanges or {}
  for _, change in ipairs(changes) do
    local reason = obstacle(change)
    if reason then
      return { applied = false, failureReason = reason }
    end
  end
  trim_new_files(changes)
  break_undo(changes)
  local applied, failure = pcall(vim.lsp.util.apply_workspace_edit, edit, "utf-16")
  break_undo(changes)
  return { applied = applied, failureReason = not applied and tostring(failure) or nil }
end

---Names the edited files that are unsaved and out of sight.
---@param files { uri: string }[]
function M.report_hidden(files)
  local names = {}
  for _, file in ipairs(files) do
    local buf = vim.uri_to_bufnr(file.uri)
    if vim.bo[buf].modified and vim.fn.bufwinid(buf) == -1 then
      table.insert(names, name_of(buf))
    end
  end
  if #names > 0 then
    local text = ("unsaved in hidden buffers: %s (:wall saves them)"):format(table.concat(names, ", "))
    require("selfrepair.message").show(text, vim.log.levels.WARN)
  end
end

return M
