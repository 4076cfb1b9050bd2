-- The agent's changes that wait for review, drawn in the files' own buffers.
local documents = require("radian.documents")
local panel = require("radian.panel")

local M = {}

local namespace = vim.api.nvim_create_namespace("radian.hunks")

---@class radian.Review
---@field mark string The session and the value of `state.changes` that `changes` was asked for at.
---@field changes radian.Change[]
---@field asking? boolean
---@field outdated? boolean Something changed while the server was being asked.

local reviews = {} ---@type table<radian.Session, radian.Review>
---@type table<integer, table<integer, { session: radian.Session, hunk: radian.Hunk }>> By buffer and extmark.
local drawn = {}

---@param buf integer
---@param hunk radian.Hunk
---@param hint boolean Whether to say how to review it.
---@return integer extmark
local function draw_hunk(buf, hunk, hint)
  local count, tab = vim.api.nvim_buf_line_count(buf), (" "):rep(vim.bo[buf].tabstop)
  local row = math.max(0, math.min(hunk.line, count) - 1)
  local removed = vim.tbl_map(function(line)
    return { { line:gsub("\r?\n$", ""):gsub("\t", tab) .. (" "):rep(vim.o.columns), "RadianRemoved" } }
  end, hunk.removed)
  local added = #hunk.added > 0
  for _, win in ipairs(row == 0 and vim.fn.win_findbuf(buf) or {}) do
    -- Vim shows virtual lines above the first line only once it is scrolled to them.
    vim.schedule(function()
      if vim.fn.line("w0", win) == 1 then
        vim.fn.win_execute(win, ("call winrestview({'topfill': %d})"):format(#removed))
      end
    end)
  end
  return vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, {
    end_row = math.min(row + math.max(#hunk.added, 1), count) - 1,
    line_hl_group = added and "RadianAdded" or nil,
    sign_text = added and "▎" or "▔",
    sign_hl_group = added and "RadianSuccess" or "RadianError",
    virt_text = hint and { { ":RadianHunk keep|revert ", "RadianMuted" } } or nil,
    virt_text_pos = "eol_right_align",
    hl_mode = "combine",
    virt_lines = removed,
    virt_lines_above = hunk.line <= count,
  })
end

local function draw()
  for buf in pairs(drawn) do
    if vim.api.nvim_buf_is_valid(buf) then
      vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    end
    -- A buffer with no hunks left is still watched, as CTRL-R can bring one back.
    drawn[buf] = vim.api.nvim_buf_is_loaded(buf) and {} or nil
  end
  for session, review in pairs(reviews) do
    for _, change in ipairs(review.changes) do
      local buf = documents.find(change.path)
      if buf then
        drawn[buf] = drawn[buf] or {}
        for index, hunk in ipairs(change.hunks) do
          drawn[buf][draw_hunk(buf, hunk, index == 1)] = { session = session, hunk = hunk }
        end
      end
    end
  end
end

---Asks for a session's hunks, with one request at a time under way.
---@param session radian.Session
local function refresh(session)
  local review = reviews[session]
  review.outdated = review.asking
  if review.asking or not session.state then
    return
  end
  review.asking = true
  session:execute("radian.input", { text = "/diff pending" }, function(err, result)
    review.asking = false
    if review.outdated then
      return refresh(session)
    end
    review.changes = not err and vim.tbl_get(result, "data", "changes") or {}
    draw()
  end)
end

---Keeps the hunks in step with a session's state.
---@param session radian.Session
function M.follow(session)
  local mark = ("%s %d"):format(session.id, session.state.changes)
  reviews[session] = reviews[session] or { mark = "", changes = {} }
  if reviews[session].mark ~= mark then
    reviews[session].mark = mark
    refresh(session)
  end
end

---@param verb "keep"|"revert"
local function decide(verb)
  local buf, row = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1
  local mark = vim.api.nvim_buf_get_extmarks(buf, namespace, { row, 0 }, { row, -1 }, { overlap = true })[1]
  local found = mark and drawn[buf][mark[1]]
  if not found then
    return vim.notify("No change by the agent on this line; :RadianHunk next finds one", vim.log.levels.WARN)
  end
  found.session:execute("radian.input", { text = ("/%s %s"):format(verb, found.hunk.id) }, function(err)
    if err then
      vim.notify(err.message, vim.log.levels.ERROR)
    end
    refresh(found.session)
  end)
end

---Goes to the next or the previous hunk, through all changed files and round again.
---@param step -1|1
local function go(step)
  local places = {} ---@type radian.Location[]
  for _, review in pairs(reviews) do
    for _, change in ipairs(review.changes) do
      for _, hunk in ipairs(change.hunks) do
        table.insert(places, { path = change.path, line = hunk.line })
      end
    end
  end
  if #places == 0 then
    return vim.notify("No changes to review")
  end
  local path = vim.api.nvim_buf_get_name(0)
  local here = { path = vim.uv.fs_realpath(path) or path, line = vim.fn.line(".") }
  ---@param a radian.Location
  ---@param b radian.Location
  ---@return boolean
  local function precedes(a, b)
    if step < 0 then
      a, b = b, a
    end
    return a.path < b.path or (a.path == b.path and a.line < b.line)
  end
  table.sort(places, precedes)
  panel.edit(vim.iter(places):find(function(place)
    -- Lines removed from a file's end are drawn under its last line.
    local line = place.path == here.path and math.min(place.line, vim.fn.line("$")) or place.line
    return precedes(here, { path = place.path, line = line })
  end) or places[1])
end

---@param action string
function M.act(action)
  if action == "keep" or action == "revert" then
    decide(action)
  elseif action == "next" or action == "previous" then
    go(action == "next" and 1 or -1)
  else
    vim.notify(("RadianHunk takes keep, revert, next or previous, not %q"):format(action), vim.log.levels.ERROR)
  end
end

vim.api.nvim_create_autocmd({ "BufReadPost", "TextChanged", "InsertLeave" }, {
  desc = "A changed file that is opened, or edited by the user, has its hunks worked out again",
  group = vim.api.nvim_create_augroup("radian.hunks", {}),
  callback = function(event)
    for session, review in pairs(reviews) do
      if drawn[event.buf] or (#review.changes > 0 and event.event == "BufReadPost") then
        vim.schedule(function()
          refresh(session)
        end)
      end
    end
  end,
})

return M
