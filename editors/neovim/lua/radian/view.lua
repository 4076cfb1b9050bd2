-- What all of the plugin's buffers and windows have in common.
local M = {}

local namespace = vim.api.nvim_create_namespace("radian.view")

---@alias radian.Chunk { [1]: string, [2]?: string } Text and its highlight group.

---@class radian.Line: { [integer]: radian.Chunk }
---@field fill? string A group for the whole width of the window.
---@field location? radian.Location The place in a file that the line stands for.

---Splits text into buffer lines.
---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text, "\r?\n")
end

---Makes text fit on one line.
---@param text string
---@return string
function M.one_line(text)
  return (vim.trim(text):gsub("%s*%c[%s%c]*", " "))
end

---Makes text literal in 'statusline' and 'winbar'.
---@param chunks radian.Chunk[]
---@return string
function M.bar(chunks)
  return table.concat(vim.tbl_map(function(chunk)
    return ("%%#%s#%s"):format(chunk[2] or "RadianMuted", (chunk[1]:gsub("%c", " "):gsub("%%", "%%%%")))
  end, chunks))
end

---A buffer that is no file, in which a model's text cannot act as a modeline.
---@param name string
---@return integer
function M.buffer(name)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].modeline = false
  vim.bo[buf].modifiable = false
  vim.bo[buf].undolevels = -1
  -- These lines wrap with a hanging indent: list items, a question's options, and the rows of /help.
  vim.bo[buf].formatlistpat = [=[^\s*\(\d\+\.\|[-*✓✗●○↳›]\)\s\|^\w  \|^  [/!@]]=]
  vim.api.nvim_buf_set_name(buf, vim.fn.bufexists(name) == 1 and name .. "-" .. buf or name)
  return buf
end

---@param line radian.Line
---@return string
local function text_of(line)
  return table.concat(vim.tbl_map(function(chunk)
    return chunk[1]
  end, { unpack(line) }))
end

---Replaces the rows from `first` up to `last` (from 0) with highlighted lines.
---@param buf integer
---@param first integer
---@param last integer
---@param lines radian.Line[]
function M.write(buf, first, last, lines)
  if first ~= last then
    vim.api.nvim_buf_clear_namespace(buf, -1, first, last)
  end
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, first, last, true, vim.tbl_map(text_of, lines))
  vim.bo[buf].modifiable = false
  for index, line in ipairs(lines) do
    local row, column = first + index - 1, 0
    if line.fill then
      vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, { line_hl_group = line.fill })
    end
    for _, chunk in ipairs(line) do
      local stop = column + #chunk[1]
      if chunk[2] and stop > column then
        vim.api.nvim_buf_set_extmark(
          buf,
          namespace,
          row,
          column,
          { end_col = stop, hl_group = chunk[2], priority = 90 }
        )
      end
      column = stop
    end
  end
end

---Adds blank rows above a fold, to be written over. A fold swallows the lines that `write` inserts just
---above it, and in Insert mode any lone line.
---@param buf integer
---@param row integer
---@return integer count
function M.make_room(buf, row)
  vim.bo[buf].modifiable = true
  vim.call("appendbufline", buf, row, { "", "" })
  vim.bo[buf].modifiable = false
  return 2
end

---Sets options for this buffer in this window alone, so that a file opened there does not inherit them.
---@param win integer
---@param options table<string, any>
function M.set(win, options)
  for name, value in pairs(options) do
    vim.api.nvim_set_option_value(name, value, { win = win, scope = "local" })
  end
end

---Gives a window the plugin's look.
---@param win integer
---@param options? table<string, any>
function M.dress(win, options)
  M.set(
    win,
    vim.tbl_extend("force", {
      breakindent = true,
      breakindentopt = "list:2",
      colorcolumn = "",
      concealcursor = "nc",
      conceallevel = 2,
      cursorcolumn = false,
      cursorline = false,
      fillchars = "eob: ,fold: ,foldopen:▾,foldclose:▸,foldsep: ,lastline: ",
      foldcolumn = "0",
      foldmethod = "manual",
      linebreak = true,
      list = false,
      number = false,
      relativenumber = false,
      scrolloff = 0,
      showbreak = "NONE",
      signcolumn = "no",
      spell = false,
      statuscolumn = "",
      winhighlight = "Normal:RadianNormal,NormalNC:RadianNormal,NormalFloat:RadianNormal,EndOfBuffer:RadianNormal,"
        .. "SignColumn:RadianNormal,WinBar:RadianBar,WinBarNC:RadianBar,Folded:RadianFolded,"
        .. "FoldColumn:RadianMuted,FloatBorder:RadianBorder,FloatTitle:RadianFloatTitle,"
        .. "FloatFooter:RadianFloatNote,CursorLine:RadianBar",
      wrap = true,
    }, options or {})
  )
end

---Makes a window as high as its text, within limits.
---@param win integer
---@param least integer
---@param most integer
---@return integer hidden How many rows did not fit.
function M.fit(win, least, most)
  local last = math.min(vim.api.nvim_buf_line_count(vim.api.nvim_win_get_buf(win)), most + 1)
  local whole = last == vim.api.nvim_buf_line_count(vim.api.nvim_win_get_buf(win))
  local rows = vim.api.nvim_win_text_height(win, { end_row = not whole and last - 1 or nil }).all
  local height = math.max(least, math.min(rows, most)) + (vim.wo[win].winbar ~= "" and 1 or 0)
  if height ~= vim.api.nvim_win_get_height(win) then
    vim.api.nvim_win_set_height(win, height)
  end
  return math.max(0, rows - most)
end

---Opens a bordered float.
---@param buf integer
---@param enter boolean
---@param config vim.api.keyset.win_config
---@return integer
function M.float(buf, enter, config)
  local border = (vim.o.winborder == "" or vim.o.winborder == "none") and "rounded" or nil
  local win = vim.api.nvim_open_win(buf, enter, vim.tbl_extend("keep", config, { border = border }))
  M.dress(win, { foldcolumn = "1", winbar = "" })
  return win
end

---Returns a function that maps keys in one buffer.
---@param buf integer
---@return fun(keys: string|string[], desc: string, action: string|function, modes?: string|string[])
function M.mapper(buf)
  return function(keys, desc, action, modes)
    for _, key in ipairs(vim.iter({ keys }):flatten():totable()) do
      vim.keymap.set(modes or "n", key, action, { buffer = buf, desc = desc, nowait = true })
    end
  end
end

return M
