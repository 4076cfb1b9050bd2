-- The keys of the transcript and the composer. All are local to those buffers.
local ask = require("radian.ask")
local btw = require("radian.btw")
local cursor = require("radian.cursor")
local input = require("radian.input")
local panel = require("radian.panel")
local view = require("radian.view")

local M = {}

---@param keys string
local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "in", false)
end

---While the completion menu is up, a key is the menu's.
---@param keys string
---@param otherwise fun()
---@return fun()
local function menu_or(keys, otherwise)
  return function()
    if vim.fn.pumvisible() == 1 then
      press(keys)
    else
      otherwise()
    end
  end
end

---@param session radian.Session
local function complete(session)
  local composer = session.composer
  local text = composer:before_cursor()
  session:complete(text, function(start, items)
    local line_start = #text - (vim.fn.col(".") - 1)
    local unmoved = vim.api.nvim_get_current_buf() == composer.buf and composer:before_cursor() == text
    if #items == 0 or not unmoved or start < line_start or vim.fn.mode() ~= "i" then
      return
    end
    local matches = vim.tbl_map(function(item)
      return { word = item.insert, abbr = item.label, menu = item.detail }
    end, items)
    -- A lone match is inserted. Among several, typing narrows the menu.
    vim.bo.completeopt = #matches == 1 and "menu" or "menuone,noinsert,fuzzy,nosort"
    vim.fn.complete(start - line_start + 1, matches)
  end)
end

---Whether the cursor is on the first (-1) or the last (1) row of the text, as it is wrapped.
---@param step integer
---@return boolean
local function at_edge(step)
  local line = step < 0 and 1 or vim.fn.line("$")
  local edge = vim.fn.screenpos(0, line, step < 0 and 1 or math.max(1, vim.fn.col("$") - 1))
  local cursor_row = vim.fn.screenpos(0, line, vim.fn.col(".")).row
  return vim.fn.line(".") == line and edge.row > 0 and (cursor_row - edge.row) * step >= 0
end

---@param session radian.Session
local function bind_composer(session)
  local composer = session.composer
  local map = view.mapper(composer.buf)
  local function enter()
    if composer:text():match("%S") then
      btw.dismiss()
      input.submit(session)
    else
      ask.focus()
    end
  end
  ---@param key string
  ---@param step integer
  ---@return fun()
  local function recall(key, step)
    return menu_or(key, function()
      if at_edge(step) then
        composer:recall(step)
      else
        vim.cmd(step < 0 and "normal! gk" or "normal! gj")
      end
    end)
  end
  map("<CR>", "Send, or go to the question", menu_or("<C-y>", enter), { "n", "i" })
  map({ "<S-CR>", "<M-CR>" }, "New line", "<C-j>", "i")
  map("<Up>", "Earlier line", recall("<Up>", -1), { "n", "i" })
  map("<Down>", "Later line", recall("<Down>", 1), { "n", "i" })
  local function tab()
    complete(session)
  end
  map("<Tab>", "Complete", menu_or("<C-n>", tab), "i")
  map("<S-Tab>", "Previous completion", menu_or("<C-p>", function() end), "i")
  local function interrupt()
    if not input.cancel(session) and not btw.close() then
      composer:clear()
    end
  end
  map("<C-c>", "Cancel, or clear the composer", menu_or("<C-e>", interrupt), { "n", "i" })
end

---@param session radian.Session
local function bind_transcript(session)
  local transcript = session.transcript
  local map = view.mapper(transcript.buf)
  map({ "<CR>", "gf" }, "Open the file under the cursor, or toggle the fold", function()
    local location = cursor.location(transcript)
    if location then
      panel.edit(location)
    elseif vim.fn.foldlevel(".") > 0 then
      vim.cmd("normal! za")
    end
  end)
  map("<Tab>", "Toggle the fold", "<Cmd>silent! normal! za<CR>")
  map("[[", "Previous message", function()
    cursor.go_to_message(transcript, -1)
  end)
  map("]]", "Next message", function()
    cursor.go_to_message(transcript, 1)
  end)
  map("R", "Rewind to this message", function()
    local id = cursor.message_id(transcript)
    if id then
      session.composer:prepend("/rewind " .. id .. " ")
      panel.focus(session)
    end
  end)
  map({ "i", "a" }, "Go to the composer", function()
    panel.focus(session)
  end)
  map("<C-c>", "Cancel", function()
    input.cancel(session)
  end)
  map("q", "Close the panel", panel.close)
end

---@param session radian.Session
function M.bind(session)
  bind_composer(session)
  bind_transcript(session)
  -- Last, so that a user's FileType autocommand can replace any of the keys.
  vim.bo[session.transcript.buf].filetype = "radian"
  vim.bo[session.composer.buf].filetype = "radian_composer"
end

return M
