-- Draws the server's pages: one to pick from goes to vim.ui.select, one to read to the inspector's float.
local view = require("radian.view")

local M = {}

---@alias radian.Run fun(action: radian.Action, done?: fun())

local inspector ---@type { win: integer, buf: integer, page: radian.Page, run: radian.Run }?

---@param row radian.Row
---@param run radian.Run
---@param confirm boolean Whether to show a lone action before running it.
---@param done? fun()
local function act(row, run, confirm, done)
  local actions = row.actions or {}
  if #actions == 1 and not confirm then
    return run(actions[1], done)
  elseif #actions == 0 then
    return
  end
  vim.ui.select(actions, {
    prompt = view.one_line(row.label),
    kind = "radian.action",
    format_item = function(action)
      return action.label
    end,
  }, function(action)
    if action then
      run(action, done)
    end
  end)
end

---@param page radian.Page
---@param run radian.Run
local function pick(page, run)
  vim.ui.select(page.rows, {
    prompt = page.title,
    kind = "radian." .. page.name,
    format_item = function(row)
      return (row.current and "● " or "  ") .. view.one_line(row.label .. "  " .. (row.detail or ""))
    end,
  }, function(row)
    if row then
      act(row, run, false)
    end
  end)
end

local function close()
  local closing = inspector
  inspector = nil
  if closing then
    pcall(vim.api.nvim_win_close, closing.win, true)
  end
end

---@param page radian.Page
---@return integer?
local function current_tab(page)
  return (
    vim.iter(ipairs(page.tabs or {})):find(function(_, tab)
      return tab.label:lower() == page.name or tab.label == page.title
    end)
  )
end

---Asks for the page `step` tabs along from the one on show.
---@param step integer
local function turn(step)
  local index = inspector and current_tab(inspector.page)
  if inspector and index then
    inspector.run(inspector.page.tabs[(index - 1 + step) % #inspector.page.tabs + 1])
  end
end

---@param buf integer
local function bind(buf)
  local map = view.mapper(buf)
  map({ "q", "<Esc>", "<C-c>" }, "Close", close)
  for key, step in pairs({ ["<Tab>"] = 1, ["<S-Tab>"] = -1, r = 0 }) do
    map(key, step == 0 and "Refresh" or "Turn the page", function()
      turn(step)
    end)
  end
  map("<CR>", "Act on this row", function()
    local row = inspector and inspector.page.rows[vim.fn.line(".")]
    if inspector and row then
      act(row, inspector.run, true, function()
        turn(0)
      end)
    end
  end)
end

---@param page radian.Page
---@return radian.Line[] lines
---@return integer width Of the column of labels.
local function lines_of(page)
  local labels, width = {}, 0
  for index, row in ipairs(page.rows) do
    labels[index] = row.label:match("^ *") .. view.one_line(row.label)
    width = math.max(width, row.detail and math.min(vim.fn.strdisplaywidth(labels[index]), 32) or 0)
  end
  local lines = {}
  for index, row in ipairs(page.rows) do
    local gap = (" "):rep(math.max(0, width - vim.fn.strdisplaywidth(labels[index])) + 2)
    lines[index] = {
      { labels[index], row.current and "RadianAccent" or nil },
      { row.detail and gap .. view.one_line(row.detail) or "", "RadianMuted" },
    }
  end
  return #lines > 0 and lines or { { { "Nothing here.", "RadianMuted" } } }, width
end

---@param page radian.Page
---@return radian.Chunk[]
local function title_of(page)
  local current = current_tab(page)
  local title = current and {} or { { " " .. view.one_line(page.title) .. " ", "RadianFloatTitle" } }
  for index, tab in ipairs(page.tabs or {}) do
    table.insert(
      title,
      { " " .. view.one_line(tab.label) .. " ", index == current and "RadianFloatTitle" or "RadianFloatNote" }
    )
  end
  return title
end

---@param page radian.Page
---@param run radian.Run
local function inspect(page, run)
  local width, most = math.max(1, math.min(100, vim.o.columns - 8)), math.max(1, vim.o.lines - 10)
  local place = { relative = "editor", row = 3, col = (vim.o.columns - width) / 2 - 1, width = width, height = 1 }
  -- It may have been left open, even in another tab page.
  if inspector and inspector.win ~= vim.api.nvim_get_current_win() then
    close()
  end
  if not inspector then
    local buf = view.buffer("radian://inspector")
    vim.bo[buf].bufhidden = "wipe"
    bind(buf)
    vim.bo[buf].filetype = "radian_inspector"
    vim.cmd.stopinsert()
    inspector = { win = view.float(buf, true, place), buf = buf, page = page, run = run }
    vim.api.nvim_create_autocmd("WinClosed", { pattern = tostring(inspector.win), once = true, callback = close })
  end
  local row = inspector.page.name == page.name and vim.api.nvim_win_get_cursor(inspector.win)[1] or 1
  inspector.page, inspector.run = page, run
  local lines, indent = lines_of(page)
  view.write(inspector.buf, 0, -1, lines)
  view.set(inspector.win, { cursorline = true, breakindentopt = "shift:" .. indent + 2 })
  vim.api.nvim_win_set_config(inspector.win, {
    title = title_of(page),
    footer = page.tabs and " Tab next page · Enter act · r refresh · q close " or " Enter act · q close ",
    footer_pos = "right",
  })
  view.fit(inspector.win, math.min(6, most), most)
  vim.api.nvim_win_set_cursor(inspector.win, { math.min(row, #lines), 0 })
end

---@param page radian.Page
---@param run radian.Run
function M.show(page, run)
  -- A list outside the inspector, such as memory's, is for finding a row, which the user's picker does best.
  if page.pick or (not page.tabs and page.rows[1].actions) then
    return pick(page, run)
  end
  inspect(page, function(action, done)
    if action.edit then
      close()
    end
    run(action, done)
  end)
end

return M
