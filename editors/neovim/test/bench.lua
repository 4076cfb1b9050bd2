-- nvim -l test/bench.lua: the CPU time that Neovim takes to draw one delta, in a short transcript and
-- in a long one. Each delta goes through the session's handler, and the screen is redrawn after each.
package.path = vim.fs.dirname(vim.fn.fnamemodify(arg[0], ":p")) .. "/?.lua;" .. package.path
local World = require("world")

local ROUNDS, DELTAS, LIMIT = 7, 400, 1.5

local measure = [[
  local lines, one_answer, count = ...
  local session = require("radian.panel").session
  local answer = "## Cause\n\nThe **total** is rounded in `cart.lua`, once for each line of the order.\n\n"
    .. "```lua\nlocal total = round(sum(lines))\n```\n\n"
  local items = {}
  for turn = 1, one_answer and 0 or lines / 20 do
    table.insert(items, { id = "u" .. turn, kind = "user", status = "done", text = "Why is the total wrong?" })
    table.insert(items, { id = "t" .. turn, kind = "tool", status = "done", title = "read cart.lua", text = ("line\n"):rep(8) })
    table.insert(items, { id = "a" .. turn, kind = "assistant", status = "done", text = answer })
  end
  table.insert(items, { id = "last", kind = "assistant", status = "running", text = "" })
  session.transcript:reset(items)
  local function delta(text)
    session:receive("delta", { session = session.id, seq = math.huge, item = "last", text = text })
    vim.cmd.redraw()
  end
  for _ = 1, one_answer and lines / 8 or 1 do
    delta(answer)
  end
  local size = vim.api.nvim_buf_line_count(session.transcript.buf)
  local words = vim.iter(answer:gmatch("%S+%s*")):totable()
  collectgarbage()
  local start = os.clock()
  for index = 0, count - 1 do
    delta(words[index % #words + 1])
  end
  return { (os.clock() - start) / count * 1e6, size }
]]

local world = World.new()
local ok, outcome = pcall(function()
  local nvim, within = world:panel(), true
  io.write(("Neovim %s, CPU time to draw a delta (least of %d rounds)\n"):format(tostring(vim.version()), ROUNDS))
  for _, shape in ipairs({ "many turns", "one answer" }) do
    local best, sizes = { math.huge, math.huge }, {}
    for _ = 1, ROUNDS do
      for index, lines in ipairs({ 100, 10000 }) do
        local result = nvim:lua(measure, lines, shape == "one answer", DELTAS)
        best[index], sizes[index] = math.min(best[index], result[1]), result[2]
      end
    end
    local ratio = best[2] / best[1]
    local row = "  %s: %.0f µs after %d lines, %.0f µs after %d: ratio %.2f (limit %.1f)\n"
    io.write(row:format(shape, best[1], sizes[1], best[2], sizes[2], ratio, LIMIT))
    within = within and ratio <= LIMIT
  end
  return within
end)
world:close()
assert(ok, outcome)
os.exit(outcome and 0 or 1)
