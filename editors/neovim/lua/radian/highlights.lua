-- The plugin's highlight groups. Each links to one of the colour scheme's unless /theme styles its role.
local M = {}

---Under a theme, `bg` replaces the role's own background with none, the panel's, or a shade of that.
---RadianPlain is never defined, and so leaves text as it is.
---@type table<string, { link: string, role?: string, bold?: boolean, bg?: "none"|"ground"|"shade" }>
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
  RadianFloatTitle = { link = "Title", role = "accent", bold = true, bg = "ground" },
  RadianWarning = { link = "DiagnosticWarn", role = "accent", bold = true },
  RadianSuccess = { link = "DiagnosticOk", role = "added", bg = "none" },
  RadianLink = { link = "Underlined", role = "accent" },
  RadianCode = { link = "String", role = "tool", bg = "none" },
  RadianCodeBlock = { link = "CursorLine" },
  RadianBar = { link = "CursorLine", bg = "shade" },
  RadianBorder = { link = "NonText", role = "muted", bg = "ground" },
  RadianFloatNote = { link = "Comment", role = "muted", bg = "ground" },
  RadianFolded = { link = "RadianPlain" },
}

local theme ---@type radian.Theme?
local displaced = {} ---@type table<string, table> What each styled group was before the theme.

---A colour a tenth of the way from a style's ground to its text.
---@param ground { fg?: string, bg?: string }
---@return string
local function shade(ground)
  local channels = {}
  for at = 2, 6, 2 do
    local from, to = tonumber(ground.bg:sub(at, at + 1), 16), tonumber((ground.fg or "#808080"):sub(at, at + 1), 16)
    table.insert(channels, math.floor(from + (to - from) / 10))
  end
  return ("#%02x%02x%02x"):format(unpack(channels))
end

---@param name string
---@return vim.api.keyset.highlight?
local function themed(name)
  local roles, group = theme and theme.roles or {}, groups[name]
  local style, ground = roles[group.role], roles.background or {}
  if name == "RadianCodeBlock" and ground.bg then
    -- Code has the colour scheme's syntax colours, so it keeps the ground that they were made for.
    local normal = vim.api.nvim_get_hl(0, { name = "Normal", link = false })
    return { fg = normal.fg, bg = vim.api.nvim_get_hl(0, { name = group.link, link = false }).bg or normal.bg }
  elseif group.bg == "shade" then
    return ground.bg and { bg = shade(ground) }
  elseif style then
    local bg = group.bg == "ground" and ground.bg or (not group.bg and style.bg or nil)
    return { fg = style.fg, bg = bg, bold = group.bold or style.bold, italic = style.italic }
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

local events = vim.api.nvim_create_augroup("radian.highlights", {})
vim.api.nvim_create_autocmd("OptionSet", { group = events, pattern = "background", callback = define })
vim.api.nvim_create_autocmd("ColorScheme", {
  group = events,
  callback = function()
    displaced = {}
    define()
  end,
})
define()

return M
