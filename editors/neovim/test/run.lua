-- nvim -l test/run.lua [PATTERN]: runs the tests in test/*_test.lua whose names match.
-- Each file returns a table of functions by name, and each function gets a fresh world.
local directory = vim.fs.dirname(vim.fn.fnamemodify(arg[0], ":p"))
package.path = directory .. "/?.lua;" .. package.path
local World = require("world")

local function run(test)
  local world = World.new()
  local ok, failure = xpcall(function()
    test(world)
    for _, nvim in ipairs(world.editors) do
      local messages = not nvim.exited and nvim:get("vim.fn.execute('messages')") or ""
      assert(not messages:find("stack traceback") and not messages:find("E%d+:"), messages)
    end
  end, debug.traceback)
  world:close()
  return ok, failure
end

local passed, failed = 0, 0
for _, file in ipairs(vim.fn.glob(directory .. "/*_test.lua", true, true)) do
  for title, test in vim.spairs(dofile(file)) do
    local name = vim.fs.basename(file):gsub("_test.lua$", ": ") .. title
    if name:find(arg[1] or "") then
      local ok, failure = run(test)
      io.write(ok and "ok    " or "FAIL  ", name, "\n", ok and "" or failure .. "\n")
      io.flush()
      passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
    end
  end
end
io.write(("Neovim %s: %d passed, %d failed\n"):format(tostring(vim.version()), passed, failed))
os.exit((failed == 0 and passed > 0) and 0 or 1)
