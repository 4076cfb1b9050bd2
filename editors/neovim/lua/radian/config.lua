-- The user's options, read from `vim.g.radian` each time that they are needed.
local M = {}

---@class radian.Options
---@field cmd? string[] The command that starts the server.
---@field settings? table Keys of config.toml, sent as the editor's `radian` section.
---@field side? "left"|"right" Where the panel opens.
---@field width? number The panel's width: columns, or below 1 a share of the screen.

---@type table<string, { valid: (fun(value: any): boolean), want: string }>
local checks = {
  cmd = {
    want = "a list of strings",
    valid = function(value)
      return vim.islist(value) and type(value[1]) == "string"
    end,
  },
  settings = {
    want = "a table",
    valid = function(value)
      return type(value) == "table"
    end,
  },
  side = {
    want = '"left" or "right"',
    valid = function(value)
      return value == "left" or value == "right"
    end,
  },
  width = {
    want = "a number above 0",
    valid = function(value)
      return type(value) == "number" and value > 0
    end,
  },
}

---The server that was built in the plugin's own clone, which matches its version, or else the one on PATH.
---@return string
local function default_program()
  local built = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h") .. "/bin/radian-lsp"
  return vim.fn.executable(built) == 1 and built or "radian-lsp"
end

---The options in force, and what is wrong with those that were left out.
---@return { cmd: string[], settings: table, side: "left"|"right", width: number } options
---@return string[] problems
function M.get()
  local options = { cmd = { default_program() }, settings = {}, side = "right", width = 0.4 }
  local given, problems = vim.g.radian or {}, {}
  if type(given) ~= "table" then
    return options, { "vim.g.radian must be a table; see :help radian-options" }
  end
  for name, value in vim.spairs(given) do
    local check = checks[name]
    if not check then
      table.insert(problems, ("vim.g.radian.%s is not an option; see :help radian-options"):format(name))
    elseif not check.valid(value) then
      table.insert(problems, ("vim.g.radian.%s must be %s"):format(name, check.want))
    else
      options[name] = value
    end
  end
  return options, problems
end

return M
