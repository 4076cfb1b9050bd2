-- :checkhealth radian
local config = require("radian.config")

local M = {}

local DOCTOR_WAIT_MS = 20000

---@param cmd string[]
local function check_server(cmd)
  local path = vim.fn.exepath(cmd[1])
  if path == "" then
    return vim.health.error(cmd[1] .. " is not on PATH", "See :help radian-install")
  end
  vim.health.ok("Found " .. path)
  local client = vim.lsp.get_clients({ name = "radian" })[1]
  if client then
    local folders = vim.tbl_map(function(folder)
      return folder.name
    end, client.workspace_folders or {})
    vim.health.ok("Running, for " .. table.concat(folders, ", "))
  else
    vim.health.info("Not running; :Radian starts it")
  end
  vim.health.info("Its errors are logged in " .. vim.lsp.log.get_filename())

  vim.health.start("radian-lsp doctor")
  local doctor = vim.system({ path, "doctor" }, { text = true }):wait(DOCTOR_WAIT_MS)
  local report = vim.trim(doctor.stdout .. doctor.stderr)
  if doctor.code == 0 then
    vim.health.ok(report)
  else
    vim.health.warn(report)
  end
end

function M.check()
  vim.health.start("Plugin")
  local options, problems = config.get()
  for _, problem in ipairs(problems) do
    vim.health.error(problem)
  end
  if #problems == 0 then
    vim.health.ok("The options are valid")
  end
  if vim.treesitter.language.add("markdown") and vim.treesitter.language.add("markdown_inline") then
    vim.health.ok("The Markdown parsers are installed")
  else
    vim.health.warn("No Markdown parser, so answers are not highlighted", "See :help treesitter-parsers")
  end
  if vim.fn.has("clipboard") == 1 then
    vim.health.ok("There is a clipboard tool")
  else
    vim.health.warn("No clipboard tool, so /copy fills only the unnamed register", "See :help clipboard")
  end
  vim.health.start("Server")
  check_server(options.cmd)
end

return M
