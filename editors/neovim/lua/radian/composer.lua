-- The buffer that the user writes in: its text, attachments and history.
local view = require("radian.view")

local namespace = vim.api.nvim_create_namespace("radian.composer")

---@class radian.Composer
---@field buf integer
---@field attachments radian.Attachment[]
---@field private history string[] Lines sent, oldest first.
---@field private recalled? { index: integer, typed: string } The line on show, and what it displaced.
---@field private on_change fun()
local Composer = {}
Composer.__index = Composer

---@param folder string
---@param on_change fun()
---@return radian.Composer
function Composer.new(folder, on_change)
  local buf = view.buffer("radian://composer/" .. vim.fs.basename(folder))
  local self = setmetatable({ buf = buf, attachments = {}, history = {}, on_change = on_change }, Composer)
  vim.bo[buf].modifiable = true
  vim.bo[buf].undolevels = 1000
  vim.bo[buf].textwidth = 0
  -- Neovim's and blink.cmp's switches: a menu that opens by itself would fight ours for <Tab> and <CR>.
  if vim.fn.exists("+autocomplete") == 1 then
    vim.bo[buf].autocomplete = false
  end
  vim.b[buf].completion = false
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "TextChangedP" }, {
    buffer = buf,
    callback = function()
      self:changed()
    end,
  })
  self:changed()
  return self
end

---@return string
function Composer:text()
  return table.concat(vim.api.nvim_buf_get_lines(self.buf, 0, -1, true), "\n")
end

---The text up to the cursor, which must be in the composer.
---@return string
function Composer:before_cursor()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  return table.concat(vim.api.nvim_buf_get_text(self.buf, 0, 0, row - 1, column, {}), "\n")
end

---@param attachment radian.Attachment
---@return string
local function label(attachment)
  if not attachment.uri then
    return "selected text"
  end
  local name = vim.fn.fnamemodify(vim.uri_to_fname(attachment.uri), ":~:.")
  return ("%s:%d-%d"):format(name, attachment.startLine, attachment.endLine)
end

---@package
function Composer:changed()
  vim.api.nvim_buf_clear_namespace(self.buf, namespace, 0, -1)
  local last = vim.api.nvim_buf_line_count(self.buf) - 1
  vim.api.nvim_buf_set_extmark(self.buf, namespace, 0, 0, { sign_text = "›", sign_hl_group = "RadianUser" })
  vim.api.nvim_buf_set_extmark(self.buf, namespace, last, 0, {
    virt_text = self:text() == "" and { { "Ask, /command, @file or !shell", "RadianMuted" } } or nil,
    virt_text_pos = "overlay",
    virt_lines = vim.tbl_map(function(attachment)
      return { { "+ " .. label(attachment), "RadianAccent" } }
    end, self.attachments),
  })
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    view.fit(win, 3, math.floor(vim.o.lines / 3))
  end
  self.on_change()
end

---Replaces the text, and puts the cursor after it.
---@param text string
function Composer:set(text)
  local lines = view.lines(text)
  vim.api.nvim_buf_set_lines(self.buf, 0, -1, true, lines)
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    vim.api.nvim_win_set_cursor(win, { #lines, #lines[#lines] })
  end
  self:changed()
end

---Puts text ahead of what is typed. The cursor keeps its place in that.
---@param text string
function Composer:prepend(text)
  if self:text() == "" then
    return self:set(text)
  end
  vim.api.nvim_buf_set_lines(self.buf, 0, 0, true, view.lines(text))
  self:changed()
end

---@param attachment radian.Attachment
function Composer:attach(attachment)
  table.insert(self.attachments, attachment)
  self:changed()
end

function Composer:clear()
  self.attachments, self.recalled = {}, nil
  self:set("")
end

---Empties the composer into its history.
---@return string text
---@return radian.Attachment[] attachments
function Composer:take()
  local text, attachments = self:text(), self.attachments
  if text ~= self.history[#self.history] then
    table.insert(self.history, text)
  end
  self:clear()
  return text, attachments
end

---Starts the history afresh, from a session's messages.
---@param inputs string[]
function Composer:remember(inputs)
  self.history, self.recalled = inputs, nil
end

---Shows an earlier (-1) or later (1) line. Past the newest is what was being typed.
---@param step integer
function Composer:recall(step)
  local recalled = self.recalled or { index = #self.history + 1, typed = self:text() }
  local index = recalled.index + step
  if index >= 1 and index <= #self.history + 1 then
    self.recalled = self.history[index] and { index = index, typed = recalled.typed }
    self:set(self.history[index] or recalled.typed)
  end
end

return Composer
