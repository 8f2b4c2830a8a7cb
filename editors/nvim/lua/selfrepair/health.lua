local M = {}

local health = vim.health

---@param cmd string[]
local function check_binary(cmd)
  if #cmd ~= 2 or cmd[2] ~= "lsp" then
    -- A wrapper's arguments are unknown, so it cannot be asked for a version.
    return health.ok("The server is started with: " .. table.concat(cmd, " "))
  end
  local started, process = pcall(vim.system, { cmd[1], "--version" }, { text = true })
  local done = started and process:wait(20000) or { stderr = tostring(process) }
  if done.code == 0 then
    health.ok(("%s (%s)"):format(vim.trim(done.stdout), cmd[1]))
  else
    health.error(("%s does not run: %s"):format(cmd[1], vim.trim(done.stderr or "")))
  end
end

local function check_installation()
  local options, bad_option = require("selfrepair.config").get()
  if not options then
    return health.error(tostring(bad_option), ":help vim.g.selfrepair")
  end
  health.ok("The options are valid")
  local cmd, missing = require("selfrepair.binary").find(options)
  if not cmd then
    return health.error(tostring(missing), ":help selfrepair-install")
  end
  check_binary(cmd)
  local problem = require("selfrepair.client").problem
  if problem then
    health.error("The last start failed: " .. problem, "Mend that, then run :SelfRepair restart")
  end
end

function M.check()
  health.start("Installation")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Neovim 0.11 or later is needed")
  end
  check_installation()

  health.start("Servers")
  local clients = vim.lsp.get_clients({ name = "selfrepair" })
  if #clients == 0 then
    health.info("None is running. One starts when a file of a project is opened.")
  end
  for _, client in ipairs(clients) do
    local buf = next(client.attached_buffers)
    local status = buf and require("selfrepair").status(buf) or { state = "idle", problems = 0 }
    if status.state == "untrusted" then
      health.warn(client.root_dir .. " is not trusted, so nothing runs there", "Run :SelfRepair trust")
    else
      health.ok(("%s: %s, problems: %d"):format(client.root_dir, status.state, status.problems))
    end
  end
  health.info("`selfrepair doctor` in a project shows its checks and settings, and tries the model.")
end

return M
