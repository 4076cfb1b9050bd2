-- The plugin's highlight groups. Each links to one of the colour scheme's unless /theme styles its role.
local M = {}

---@type table<string, { link: string, role?: string, bold?: boolean, plain?: boolean }>
local groups = {
  RadianNormal = { link = "Normal", role = "background" },
  RadianUser = { link = "Identifier", role = "user" },
  RadianAssistant = { link = "RadianPlain", role = "assistant" },
  RadianReasoning = { link = "Comment", role = "reasoning" },
  RadianTool = { link = "Function", role = "tool" },
  RadianNotice = { link = "RadianPlain", role = "notice" },
  RadianError = { link = "DiagnosticError", role = "error" },
  RadianAdded = { link = "DiffAdd", role = "added" },
  RadianRemoved = { link = "DiffDelete", role = "removed" },
  RadianAccent = { link = "Special", role = "accent" },
  RadianMuted = { link = "Comment", role = "muted" },
  RadianTitle = { link = "Title", role = "accent", bold = true },
  RadianTab = { link = "PmenuSel", role = "accent", bold = true },
  RadianWarning = { link = "DiagnosticWarn", role = "accent", bold = true },
  RadianSuccess = { link = "DiagnosticOk", role = "added", plain = true },
  RadianLink = { link = "Underlined", role = "accent" },
  RadianCode = { link = "String", role = "tool", plain = true },
  RadianCodeBlock = { link = "CursorLine" },
  RadianBar = { link = "CursorLine", role = "background" },
  RadianBorder = { link = "NonText", role = "muted" },
  RadianFolded = { link = "RadianPlain" },
}

local theme ---@type radian.Theme?
local displaced = {} ---@type table<string, table> What each styled group was before the theme.

---@param name string
---@return vim.api.keyset.highlight?
local function themed(name)
  local roles, group = theme and theme.roles or {}, groups[name]
  if name == "RadianCodeBlock" and roles.background then
    -- Code has the colour scheme's syntax colours, so it keeps the ground that they were made for.
    local normal = vim.api.nvim_get_hl(0, { name = "Normal", link = false })
    return { fg = normal.fg, bg = vim.api.nvim_get_hl(0, { name = group.link, link = false }).bg or normal.bg }
  end
  local style = roles[group.role]
  if style and name == "RadianBorder" then
    return { fg = style.fg, bg = (roles.background or {}).bg }
  elseif style then
    return {
      fg = style.fg,
      bg = not group.plain and style.bg or nil,
      bold = group.bold or style.bold,
      italic = style.italic,
    }
  end
end

local function define()
  for name, group in pairs(groups) do
    if displaced[name] then
      vim.api.nvim_set_hl(0, name, displaced[name])
      displaced[name] = nil
    end
    vim.api.nvim_set_hl(0, name, { link = group.link, default = true })
    local style = themed(name)
    if style then
      displaced[name] = vim.api.nvim_get_hl(0, { name = name })
      displaced[name].default = nil
      vim.api.nvim_set_hl(0, name, style)
    end
  end
end

---@param chosen? radian.Theme
function M.apply(chosen)
  theme = chosen
  define()
end

vim.api.nvim_create_autocmd("ColorScheme", {
  group = vim.api.nvim_create_augroup("radian.highlights", {}),
  callback = function()
    displaced = {}
    define()
  end,
})
define()

return M
