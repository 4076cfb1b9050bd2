-- A session's state in a few words, for the panel's bars and the user's status line.
local view = require("radian.view")

local M = {}

---@param state? radian.State
---@return radian.Chunk?
local function activity(state)
  if not state then
    return { "○ not connected", "RadianMuted" }
  elseif state.status == "waiting" then
    return { "? waiting for you", "RadianWarning" }
  elseif state.status == "running" then
    return { "● working", "RadianAccent" }
  elseif state.side and state.side[1] then
    return { "● " .. state.side[1], "RadianAccent" }
  end
end

---What there is to say, most pressing first.
---@param state? radian.State
---@return radian.Chunk[]
local function facts(state)
  local all = { activity(state) }
  if not state then
    return all
  end
  ---@param applies any
  ---@param text string
  ---@param group? string
  local function add(applies, text, group)
    if applies then
      table.insert(all, { text, group })
    end
  end
  local goal = state.goal or {}
  add(state.access == "full", "full access", "RadianError")
  add(state.auto, "auto", "RadianWarning")
  add(state.planning, "plan", "RadianAccent")
  add(state.queued > 0, state.queued .. " queued", "RadianAccent")
  add(state.goal, ("%s %s"):format(goal.kind, goal.status), "RadianAccent")
  add(true, state.model ~= "" and state.model or "no model")
  add(state.window > 0, ("%d%% context"):format(math.ceil(100 * state.tokens / math.max(state.window, 1))))
  add(state.cost > 0, ("$%.2f"):format(math.max(state.cost, 0.01)))
  add(state.jobs > 0, state.jobs .. (state.jobs == 1 and " job" or " jobs"))
  add(state.thinking and state.thinking ~= "off", state.thinking)
  add(goal.budget and goal.budget ~= "", goal.budget)
  add(state.usage, state.usage)
  return all
end

---Text for the user's 'statusline', with each % doubled.
---@param state? radian.State
---@return string
function M.line(state)
  local words = vim.tbl_map(function(fact)
    return view.one_line(fact[1])
  end, facts(state))
  return (table.concat(words, " · "):gsub("%%", "%%%%"))
end

---The bar over the composer: as many of the facts as fit.
---@param state? radian.State
---@param width integer
---@return string
function M.footer(state, width)
  local chunks = {}
  for _, fact in ipairs(facts(state)) do
    local gap = #chunks == 0 and "  " or " · "
    width = width - vim.fn.strdisplaywidth(gap .. fact[1])
    if width < 0 and #chunks > 0 then
      break
    end
    vim.list_extend(chunks, { { gap }, fact })
  end
  return view.bar(chunks)
end

---The bar over the transcript.
---@param folder string
---@param state? radian.State
---@return string
function M.heading(folder, state)
  return view.bar({ { "  " .. vim.fs.basename(folder), "RadianTitle" }, { "  " .. (state and state.title or "") } })
    .. "%<"
end

return M
