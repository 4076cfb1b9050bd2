-- The column of windows at the side: the transcript, a question when one waits, and the composer.
local config = require("radian.config")
local status = require("radian.status")
local view = require("radian.view")

local M = {}

---@type radian.Session? The session on show, or last on show.
M.session = nil

local MIN_WIDTH = 40

local windows = {} ---@type table<"transcript"|"question"|"composer", integer?>
local group = vim.api.nvim_create_augroup("radian.panel", {})

---One of the panel's windows, if it is open in this tab page.
---@param name "transcript"|"question"|"composer"
---@return integer?
function M.window(name)
  local win = windows[name]
  if win and vim.api.nvim_win_is_valid(win) and vim.fn.win_id2win(win) > 0 then
    return win
  end
end

---@param win integer
---@param options table<string, any>
local function dress(win, options)
  view.dress(win, vim.tbl_extend("keep", options, { winfixwidth = true, winfixbuf = true }))
  -- Each window's status line is drawn as a rule; a global one stays the user's.
  if vim.o.laststatus < 3 then
    view.set(win, {
      statusline = "%{repeat('─', winwidth(0))}",
      winhighlight = vim.wo[win].winhighlight .. ",StatusLine:RadianBorder,StatusLineNC:RadianBorder",
    })
  end
end

---Redraws what shows the session's state.
function M.refresh()
  local session = M.session
  if session and M.window("composer") and M.window("transcript") then
    view.set(windows.transcript, { winbar = status.heading(session.folder, session.state) })
    view.set(windows.composer, { winbar = status.footer(session.state, vim.api.nvim_win_get_width(windows.composer)) })
  end
  vim.cmd("redrawstatus!")
end

---Closes the windows. The session goes on, and the buffers keep their text.
function M.close()
  local closing = windows
  windows = {}
  for _, win in pairs(closing) do
    if vim.api.nvim_win_is_valid(win) and not pcall(vim.api.nvim_win_close, win, true) then
      -- The last window cannot be closed, so it gets an empty buffer.
      vim.wo[win].winfixbuf = false
      vim.fn.win_execute(win, "enew")
    end
  end
end

---Opens the panel on a session, without moving the cursor.
---@param session radian.Session
function M.show(session)
  if M.session == session and M.window("transcript") and M.window("composer") then
    return
  end
  M.close()
  M.session = session
  local options = config.get()
  local width = options.width < 1 and math.max(MIN_WIDTH, vim.o.columns * options.width) or options.width
  local transcript =
    vim.api.nvim_open_win(session.transcript.buf, false, { win = -1, split = options.side, width = math.floor(width) })
  dress(transcript, {})
  local composer = vim.api.nvim_open_win(session.composer.buf, false, { win = transcript, split = "below", height = 4 })
  dress(composer, { signcolumn = "yes:1", winfixheight = true, conceallevel = 0 })
  windows = { transcript = transcript, composer = composer }
  M.refresh()
  session.transcript:enter(transcript)
  require("radian.ask").draw()
end

---Opens the panel and goes to the question that waits, or else to the end of the composer.
---@param session radian.Session
function M.focus(session)
  M.show(session)
  if not require("radian.ask").focus() then
    vim.api.nvim_set_current_win(windows.composer)
    vim.api.nvim_win_set_cursor(0, { vim.fn.line("$"), #vim.fn.getline("$") })
    vim.cmd("startinsert!")
  end
end

---Shows a buffer between the transcript and the composer, or with none, closes that window.
---@param buf? integer
---@return integer? win Absent while the panel is closed.
function M.set_question(buf)
  local win = windows.question
  if not buf and win and vim.api.nvim_win_is_valid(win) then
    windows.question = nil
    vim.api.nvim_win_close(win, true)
  elseif buf and not M.window("question") and M.window("transcript") then
    windows.question = vim.api.nvim_open_win(buf, false, { win = windows.transcript, split = "below", height = 2 })
    dress(windows.question, { foldcolumn = "2", winfixheight = true, conceallevel = 0 })
  end
  return M.window("question")
end

---@param win integer
---@return boolean
local function holds_files(win)
  return win ~= 0
    and vim.fn.win_gettype(win) == ""
    and not vim.wo[win].winfixbuf
    and vim.bo[vim.api.nvim_win_get_buf(win)].buftype == ""
end

---Goes to a place in a file, in one of the user's own windows.
---@param location radian.Location
function M.edit(location)
  local buf = vim.fn.bufadd(location.path)
  local candidates = { vim.fn.bufwinid(buf), vim.fn.win_getid(), vim.fn.win_getid(vim.fn.winnr("#")) }
  local win = vim.iter(vim.list_extend(candidates, vim.api.nvim_tabpage_list_wins(0))):find(function(candidate)
    return candidate > 0 and holds_files(candidate)
  end)
  vim.cmd.stopinsert()
  if win then
    vim.api.nvim_set_current_win(win)
  else
    vim.cmd(config.get().side == "right" and "topleft vnew" or "botright vnew")
  end
  vim.cmd("normal! m'")
  vim.bo[buf].buflisted = true
  vim.cmd("hide buffer " .. buf)
  if not vim.bo.modified then
    vim.cmd.checktime(tostring(buf))
  end
  if location.line then
    vim.api.nvim_win_set_cursor(0, { math.max(1, math.min(location.line, vim.fn.line("$"))), 0 })
    vim.cmd("normal! ^zv")
  end
end

vim.api.nvim_create_autocmd("WinClosed", {
  desc = "The transcript and the composer close together",
  group = group,
  callback = function(event)
    local closed, open = tonumber(event.match), windows
    if closed == open.transcript or closed == open.composer then
      vim.schedule(function()
        if windows == open then
          M.close()
        end
      end)
    end
  end,
})

vim.api.nvim_create_autocmd("QuitPre", {
  desc = ":quit in the user's last window is not held up by the panel",
  group = group,
  callback = function()
    local own = vim.tbl_values(windows)
    local others = vim.tbl_filter(function(win)
      return not vim.list_contains(own, win) and vim.fn.win_gettype(win) ~= "popup"
    end, vim.api.nvim_tabpage_list_wins(0))
    if M.window("composer") and #others == 1 and others[1] == vim.api.nvim_get_current_win() then
      M.close()
    end
  end,
})

vim.api.nvim_create_autocmd({ "WinScrolled", "CursorMoved" }, {
  desc = "Older history pages in at the top",
  group = group,
  callback = function()
    local win = M.window("transcript")
    if win and vim.fn.line("w0", win) == 1 then
      M.session:load_older()
    end
  end,
})

vim.api.nvim_create_autocmd({ "WinResized", "TabEnter" }, {
  group = group,
  callback = function()
    if M.window("transcript") then
      M.session.transcript:refit()
      M.refresh()
    end
  end,
})

return M
