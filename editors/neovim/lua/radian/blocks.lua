-- Turns items and results into highlighted lines. It touches no buffer or window.
local view = require("radian.view")

local M = {}

-- A longer diff starts folded.
local OPEN_DIFF_LINES = 16
local BAR_CELLS = 36

---@class radian.Block
---@field lines radian.Line[]
---@field fold? "open"|"closed"
---@field markdown? boolean
---@field tight? boolean It needs no blank line between it and another such block.
---@field stream? { indent: string, group?: string } How to draw text that is appended to it.

local marks = {
  running = { "●", "RadianAccent" },
  done = { "✓", "RadianSuccess" },
  error = { "✗", "RadianError" },
  cancelled = { "–", "RadianMuted" },
}

---@param text string
---@param indent string
---@param group? string
---@return radian.Line[]
function M.text(text, indent, group)
  return vim.tbl_map(function(line)
    return { { indent .. line, group } }
  end, view.lines(text))
end

---Draws a unified diff without its file header. Each line knows where it is in the new file.
---@param diff string
---@param path? string
---@return radian.Line[]
function M.diff(diff, path)
  local lines, number = {}, nil ---@type radian.Line[], integer?
  for _, text in ipairs(view.lines((diff:gsub("\n$", "")))) do
    local start, sign = text:match("^@@ %-%S+ %+(%d+)"), text:sub(1, 1)
    if start then
      lines[#lines + 1] = number and { { "  ⋮", "RadianMuted" } }
      number = tonumber(start) --[[@as integer]]
    elseif number and sign ~= "\\" then
      local group = ({ ["+"] = "RadianAdded", ["-"] = "RadianRemoved" })[sign]
      local location = path and { path = path, line = number }
      local shown = "  " .. sign .. " " .. text:sub(2):gsub("\t", "    ")
      table.insert(lines, { { shown, not group and "RadianMuted" or nil }, fill = group, location = location })
      number = number + (sign == "-" and 0 or 1)
    end
  end
  return number and lines or M.text(diff, "  ")
end

---A heading, and under it the item's text, which grows while the item runs.
---@param item radian.Item
---@param heading radian.Line
---@param group string
---@return radian.Block
local function headed(item, heading, group)
  local running = item.status == "running"
  local text = running and item.text or item.text:gsub("%s+$", "")
  local lines = vim.list_extend({ heading }, text ~= "" and M.text(text, "  ", group) or {})
  if running then
    return { lines = lines, tight = true, stream = { indent = "  ", group = group } }
  end
  return { lines = lines, tight = true, fold = #lines > 1 and "closed" or nil }
end

---@param diff radian.Line[]
---@return radian.Chunk[]
local function tally(diff)
  local counts = { RadianAdded = 0, RadianRemoved = 0 }
  for _, line in ipairs(diff) do
    if line.fill then
      counts[line.fill] = counts[line.fill] + 1
    end
  end
  return { { "  +" .. counts.RadianAdded, "RadianSuccess" }, { " -" .. counts.RadianRemoved, "RadianError" } }
end

---@type table<string, fun(item: radian.Item): radian.Block>
local kinds = {}

function kinds.user(item)
  local lines = M.text(item.text, "  ", "RadianUser")
  lines[1][1][1] = "› " .. lines[1][1][1]:sub(3)
  return { lines = lines }
end

function kinds.assistant(item)
  local text = item.status == "running" and item.text or item.text:gsub("%s+$", "")
  local lines = M.text(text, "", "RadianAssistant")
  if item.status == "cancelled" or item.status == "error" then
    table.insert(lines, { { "– cut short", "RadianMuted" } })
  end
  return { lines = lines, markdown = true, stream = { indent = "", group = "RadianAssistant" } }
end

function kinds.reasoning(item)
  local title = item.status == "running" and "∴ Thinking…" or "∴ Thought"
  return headed(item, { { title, "RadianReasoning" } }, "RadianReasoning")
end

function kinds.tool(item)
  local tool = item.tool or { name = item.kind }
  local location = (tool.locations or {})[1]
  local verb, rest = view.one_line(item.title or tool.name):match("^(%S*)(.*)$")
  local heading = { marks[item.status], { " " .. verb, "RadianTool" }, { rest }, location = location }
  local block = headed(item, heading, item.status == "error" and "RadianError" or "RadianMuted")
  if item.status == "error" then
    block.fold = block.fold and #block.lines <= 3 and "open" or block.fold
  elseif tool.diff and item.status == "done" then
    local diff = M.diff(tool.diff, location and location.path)
    vim.list_extend(heading, tally(diff))
    -- The first line of an edit's result only repeats the heading; the rest is news, such as diagnostics.
    block.lines = vim.list_extend(vim.list_extend({ heading }, diff), block.lines, 3)
    block.fold = #diff <= OPEN_DIFF_LINES and "open" or "closed"
  end
  return block
end

function kinds.shell(item)
  local group = item.excluded and "RadianMuted" or "RadianAssistant"
  local heading = {
    marks[item.status],
    { (item.excluded and " !! " or " ! ") .. view.one_line(item.title or ""), item.excluded and group or "RadianTool" },
  }
  local block = headed(item, heading, group)
  block.fold, block.tight = block.fold and "open", false
  return block
end

function kinds.plan(item)
  local looks = {
    done = { { "  ✓ ", "RadianSuccess" }, "RadianMuted" },
    active = { { "  ● ", "RadianAccent" }, "RadianAccent" },
    pending = { { "  ○ ", "RadianMuted" }, "RadianAssistant" },
  }
  local lines = { { { view.one_line(item.title or "Plan"), "RadianTitle" } } }
  for _, step in ipairs(item.plan or {}) do
    local look = looks[step.status] or looks.pending
    table.insert(lines, { look[1], { view.one_line(step.text), look[2] } })
  end
  return { lines = lines }
end

function kinds.compaction(item)
  local title = item.title or (item.status == "running" and "Compacting…" or "Compacted")
  local block = headed(item, { marks[item.status], { " " .. view.one_line(title), "RadianNotice" } }, "RadianMuted")
  block.tight = false
  return block
end

function kinds.notice(item)
  local group = item.status == "error" and "RadianError" or "RadianNotice"
  local lines = M.text(item.text:gsub("%s+$", ""), "", group)
  for index, line in ipairs(lines) do
    -- A table of commands is padded for a terminal. In a narrow panel, colour keeps its columns apart.
    local usage, summary = line[1][1]:match("^(  [/!@].-)  +(%S.*)$")
    lines[index] = usage and { { usage, "RadianAccent" }, { "  " .. summary, group } } or line
  end
  return { lines = lines, stream = { indent = "", group = group } }
end

---A call that changes the plan says nothing that the plan's own item does not.
---@param item radian.Item
---@return boolean
function M.is_shown(item)
  return not (item.tool and item.tool.name == "plan" and item.status ~= "error")
end

---@param item radian.Item
---@return radian.Block
function M.item(item)
  if not item.parent then
    return (kinds[item.kind] or kinds.notice)(item)
  end
  -- A subagent's work is set in under its call, one folded line for each item.
  local block = item.tool and kinds.tool(item) or headed(item, { { "· " .. item.kind, "RadianMuted" } }, "RadianMuted")
  for _, line in ipairs(block.lines) do
    table.insert(line, 1, { "  " })
  end
  block.fold = block.fold and "closed"
  block.stream = block.stream and { indent = "    ", group = block.stream.group }
  return block
end

---@param change radian.Change
---@param folder string
---@return radian.Block
function M.change(change, folder)
  local text = {}
  for _, hunk in ipairs(change.hunks) do
    table.insert(text, ("@@ -0 +%d @@"):format(hunk.line))
    for _, side in ipairs({ { "-", hunk.removed }, { "+", hunk.added } }) do
      for _, line in ipairs(side[2]) do
        table.insert(text, side[1] .. line:gsub("\r?\n$", ""))
      end
    end
  end
  local diff = M.diff(table.concat(text, "\n"), change.path)
  local name = view.one_line(vim.fs.relpath(folder, change.path) or change.path)
  local heading = vim.list_extend({ { name, "RadianTitle" }, location = diff[1].location }, tally(diff))
  return { lines = vim.list_extend({ heading }, diff), fold = "open" }
end

---A bar of the context window by category, over the server's own account of it.
---@param context radian.Context
---@param text string
---@return radian.Block
function M.context(context, text)
  local groups = { "RadianAccent", "RadianTool", "RadianSuccess", "RadianUser", "RadianNotice", "RadianError" }
  local bar, legend, used = {}, {}, 0
  for _, category in ipairs(context.categories) do
    if category.tokens > 0 then
      local group = groups[#bar % #groups + 1]
      local cells = math.ceil(BAR_CELLS * category.tokens / math.max(context.window, context.total))
      table.insert(bar, { ("━"):rep(cells), group })
      vim.list_extend(legend, { { "■ ", group }, { category.name .. "  ", "RadianMuted" } })
      used = used + cells
    end
  end
  table.insert(bar, { ("─"):rep(BAR_CELLS - used), "RadianBorder" })
  return { lines = vim.list_extend({ bar, legend }, M.text(text, "", "RadianNotice")) }
end

---The end of a transcript: messages that the model has yet to get, or in an empty one, how to start.
---@param pending string[]
---@param empty boolean
---@return radian.Block
function M.tail(pending, empty)
  local lines = { {} }
  for _, text in ipairs(pending) do
    table.insert(lines, { { "↳ " .. view.one_line(text), "RadianMuted" } })
  end
  for _, tip in
    ipairs(empty and {
      { "Enter", "send, or steer a running turn" },
      { "Ctrl-J", "new line" },
      { "Tab", "complete /commands and @files" },
      { "Ctrl-C", "cancel" },
      { "/help", "list the commands" },
    } or {})
  do
    table.insert(lines, { { ("%-8s"):format(tip[1]), "RadianAccent" }, { tip[2], "RadianMuted" } })
  end
  return { lines = lines }
end

return M
