-- A buffer of items. Each change rewrites only the rows of one item, so its cost does not depend on
-- how long the transcript is; Markdown is highlighted when it comes into view.
local blocks = require("radian.blocks")
local markdown = require("radian.markdown")
local view = require("radian.view")

---@class radian.Entry
---@field block radian.Block
---@field item? radian.Item
---@field index integer Its place in `entries`.
---@field row integer The row of its first line, from 0. The blank line before it, if any, is no entry's.
---@field settled integer How many of its lines have their final Markdown highlights.
---@field painted boolean

---@class radian.Transcript
---@field buf integer
---@field folder string
---@field entries radian.Entry[] In the buffer's order. The last is always the tail.
---@field private by_id table<string, radian.Entry>
---@field private pending string[]
---@field private tips boolean Whether to say how to start while it is empty.
local Transcript = {}
Transcript.__index = Transcript

local by_buffer = {} ---@type table<integer, radian.Transcript>

---@param name "transcript"|"btw"
---@param folder string
---@return radian.Transcript
function Transcript.new(name, folder)
  local buf = view.buffer(("radian://%s/%s"):format(name, vim.fs.basename(folder)))
  local self = setmetatable({ buf = buf, folder = folder, pending = {}, tips = name == "transcript" }, Transcript)
  by_buffer[buf] = self
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      by_buffer[buf] = nil
    end,
  })
  self:reset({})
  return self
end

---@param win integer
---@param entry radian.Entry
local function fold(win, entry)
  if entry.block.fold and vim.wo[win].foldmethod == "manual" then
    local range = ("%d,%d"):format(entry.row + 1, entry.row + #entry.block.lines)
    vim.fn.win_execute(win, range .. "fold" .. (entry.block.fold == "open" and "|" .. range .. "foldopen" or ""))
  end
end

---Whether a window is at the end, and so should stay there.
---@param win integer
---@param last integer
---@return boolean
local function follows(win, last)
  -- The mouse scrolls a window without entering it, and leaves its cursor behind.
  return vim.fn.line(".", win) == last or (win ~= vim.api.nvim_get_current_win() and vim.fn.line("w$", win) == last)
end

---@param win integer
---@param refill? boolean Also scroll back over any empty rows below the text.
local function go_to_end(win, refill)
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ lnum = vim.fn.line("$"), col = 0, topline = refill and 1 or nil })
    vim.fn.line("w0") -- Scrolls now, as Vim does not for a window that is not current.
  end)
end

---Makes a change, keeping at the end the windows that were there.
---@private
---@param change fun(windows: integer[])
---@param shrinks? boolean
function Transcript:edit(change, shrinks)
  local windows, last = vim.fn.win_findbuf(self.buf), vim.api.nvim_buf_line_count(self.buf)
  local following = vim.tbl_filter(function(win)
    return follows(win, last)
  end, windows)
  change(windows)
  for _, win in ipairs(following) do
    go_to_end(win, shrinks)
  end
end

---Moves the entries from `index` on down by `rows`.
---@private
---@param index integer
---@param rows integer
function Transcript:shift(index, rows)
  for i = index, #self.entries do
    self.entries[i].index, self.entries[i].row = i, self.entries[i].row + rows
  end
end

---Whether a blank line goes between two entries.
---@param above? { block: radian.Block }
---@param below { block: radian.Block }
---@return boolean
local function apart(above, below)
  return above ~= nil and not (above.block.tight and below.block.tight)
end

---Inserts new entries before the one at `index`.
---@private
---@param index integer
---@param added { block: radian.Block, item?: radian.Item }[]
function Transcript:insert(index, added)
  local before = self.entries[index - 1]
  local row, lines = before and before.row + #before.block.lines or 0, {}
  local after = vim.list_slice(self.entries, index)
  for offset, entry in ipairs(added) do
    ---@cast entry radian.Entry
    if apart(before, entry) then
      table.insert(lines, {})
    end
    entry.index, entry.row, entry.settled, entry.painted = index + offset - 1, row + #lines, 0, false
    vim.list_extend(lines, entry.block.lines)
    self.entries[entry.index], before = entry, entry
    if entry.item then
      self.by_id[entry.item.id] = entry
    end
  end
  if #after > 1 and apart(before, after[1]) then
    table.insert(lines, {})
  end
  for offset, entry in ipairs(after) do
    self.entries[index + #added + offset - 1] = entry
  end
  local gap = after[1].row - row
  self:shift(index + #added, #lines - gap)
  self:edit(function(windows)
    local room = after[1].block.fold and view.make_room(self.buf, row) or 0
    view.write(self.buf, row, row + gap + room, lines)
    for _, win in ipairs(windows) do
      for _, entry in ipairs(added) do
        fold(win, entry --[[@as radian.Entry]])
      end
    end
  end, true)
  if #after == 1 and index == 1 then
    self:draw_tail()
  end
end

---@private
---@param entry radian.Entry
---@param block radian.Block
function Transcript:replace(entry, block)
  local count = #entry.block.lines
  entry.block, entry.settled, entry.painted = block, 0, false
  self:shift(entry.index + 1, #block.lines - count)
  self:edit(function(windows)
    -- Replacing all of a manual fold's lines deletes the fold.
    view.write(self.buf, entry.row, entry.row + count, block.lines)
    for _, win in ipairs(windows) do
      fold(win, entry)
    end
  end, true)
end

---@private
function Transcript:draw_tail()
  self:replace(self.entries[#self.entries], blocks.tail(self.pending, self.tips and #self.entries == 1))
end

---Shows these items and nothing else.
---@param items radian.Item[]
function Transcript:reset(items)
  view.write(self.buf, 0, -1, { {} })
  self.entries, self.by_id = { { block = { lines = { {} } }, index = 1, row = 0, settled = 0, painted = true } }, {}
  self:prepend(items)
  self:follow()
end

---Puts older items above those on show, leaving the view where it is.
---@param items radian.Item[]
function Transcript:prepend(items)
  local added = {}
  for _, item in ipairs(items) do
    if not self.by_id[item.id] and blocks.is_shown(item) then
      table.insert(added, { block = blocks.item(item), item = item })
    end
  end
  local views, count = {}, vim.api.nvim_buf_line_count(self.buf)
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    views[win] = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  end
  self:insert(1, added)
  local rows = vim.api.nvim_buf_line_count(self.buf) - count
  for win, saved in pairs(views) do
    vim.api.nvim_win_call(win, function()
      vim.fn.winrestview({ lnum = saved.lnum + rows, topline = saved.topline + rows })
    end)
  end
end

---The server's order: "i7", a subagent's "i7.1" to "i7.10", and then "i8".
---@param a string
---@param b string
---@return boolean
local function precedes(a, b)
  local first, second = tonumber(a:match("%d+")), tonumber(b:match("%d+"))
  if first ~= second then
    return first < second
  end
  return #a < #b or (#a == #b and a < b)
end

---Adds an item where its id belongs, or redraws the one with that id.
---@param item radian.Item
function Transcript:put(item)
  local entry, block = self.by_id[item.id], blocks.item(item)
  if entry then
    entry.item = item
    return self:replace(entry, block)
  elseif not blocks.is_shown(item) then
    return
  end
  local index = #self.entries
  for at = index - 1, 1, -1 do
    local other = self.entries[at].item
    if other and precedes(other.id, item.id) then
      -- A command's result does not come between a call and its subagent's work.
      index = item.parent and at + 1 or index
      break
    end
    index = other and at or index
  end
  self:insert(index, { { block = block, item = item } })
end

---Appends streamed text to an item.
---@param id string
---@param text string
function Transcript:append(id, text)
  local entry = self.by_id[id]
  local stream = entry and entry.block.stream
  if not stream or text == "" then
    return
  elseif entry.item.text == "" then
    return self:put(vim.tbl_extend("force", entry.item, { text = text }))
  end
  local lines = entry.block.lines
  local row = entry.row + #lines - 1
  local unfinished = vim.api.nvim_buf_get_lines(self.buf, row, row + 1, true)[1]:sub(#stream.indent + 1)
  local drawn = blocks.text(unfinished .. text, stream.indent, stream.group)
  lines[#lines] = nil
  vim.list_extend(lines, drawn)
  entry.painted = false
  self:shift(entry.index + 1, #drawn - 1)
  self:edit(function()
    view.write(self.buf, row, row + 1, drawn)
  end)
end

---Adds a block that is no item, such as a command's result.
---@param block radian.Block
function Transcript:show(block)
  self:insert(#self.entries, { { block = block } })
end

---@param text string
---@param status? "error"
function Transcript:notice(text, status)
  self:show(blocks.item({ id = "", kind = "notice", status = status or "done", text = text }))
end

---@param pending string[]
function Transcript:set_pending(pending)
  if not vim.deep_equal(pending, self.pending) then
    self.pending = pending
    self:draw_tail()
  end
end

---Scrolls to the end, from where the view follows the stream.
function Transcript:follow()
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    go_to_end(win, true)
  end
end

---Keeps the end in view, and the window full, after a change of size.
function Transcript:refit()
  self:edit(function() end, true)
end

---Sets up a window that has begun to show the transcript.
---@param win integer
function Transcript:enter(win)
  view.set(win, { foldcolumn = "2", foldenable = true, foldminlines = 1, foldtext = "", smoothscroll = true })
  vim.fn.win_execute(win, "normal! zE")
  for _, entry in ipairs(self.entries) do
    fold(win, entry)
  end
  go_to_end(win, true)
end

---The last entry that starts at or before a row.
---@param row integer
---@return radian.Entry
function Transcript:entry_at(row)
  local low, high = 1, #self.entries
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if self.entries[middle].row <= row then
      low = middle
    else
      high = middle - 1
    end
  end
  return self.entries[low]
end

---Highlights the Markdown between two rows that has changed since it was last in view.
---@package
---@param top integer
---@param bottom integer
function Transcript:paint(top, bottom)
  for index = self:entry_at(top).index, self:entry_at(bottom).index do
    local entry = self.entries[index]
    if entry.block.markdown and not entry.painted then
      entry.painted = true
      local first, last = entry.row + entry.settled, entry.row + #entry.block.lines
      entry.settled = entry.settled + markdown.paint(self.buf, first, last, entry.item.status == "running")
    end
  end
end

vim.api.nvim_set_decoration_provider(vim.api.nvim_create_namespace("radian.transcript"), {
  on_win = function(_, _, buf, top, bottom)
    if by_buffer[buf] then
      by_buffer[buf]:paint(top, bottom)
    end
    return false
  end,
})

return Transcript
