local T = {}

local function numbered(format, first, last)
  local lines = {}
  for number = first, last do
    table.insert(lines, format:format(number))
  end
  return table.concat(lines, "\n") .. "\n"
end

local function call(name, args)
  return { calls = { { name = name, args = args } } }
end

T["the agent reads, edits, runs a command once approved, and streams its answer"] = function(world)
  world:write("sum.sh", "echo $((2 - 3)) > result\n")
  world:script(
    call("read", { path = "sum.sh" }),
    call("edit", { path = "sum.sh", old_string = "2 - 3", new_string = "2 + 3" }),
    call("shell", { command = "sh sum.sh" }),
    { say = "The sum is right now", hold = "end" }
  )
  local nvim = world:panel({ file = "sum.sh" })
  nvim:press("fix the sum<CR>")
  nvim:see("Approve")
  assert(not world:read("result"), "ran before it was approved")
  nvim:press("<CR>y")
  nvim:see("The sum is right now")
  nvim:see("working")
  world:release("end")
  nvim:see_no("working")
  assert(world:read("result") == "5\n", "the command did not see the edit")
  nvim:expect("vim.fn.getbufline(1, 1)[1]", "echo $((2 + 3)) > result")
end

T["reasoning and tool output fold, even while the user types"] = function(world)
  world:write("a.txt", "inside the file\n")
  local thought = vim.tbl_extend("error", call("read", { path = "a.txt" }), { think = "Private musing.", hold = "a" })
  world:script(thought, { say = "Done." })
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("Private musing.")
  world:release("a")
  nvim:see("Done.")
  assert(not nvim:shows("Private musing.") and not nvim:shows("inside the file"), nvim:screen())
  nvim:press("<Esc><C-w>kgg2j<Tab>")
  nvim:see("Private musing.")
  nvim:press("q:Radian<CR>")
  nvim:see_no("Private musing.")
  nvim:press("<Esc><C-w>kzR")
  nvim:see("inside the file")
end

T["paths jump to the file"] = function(world)
  world:write("src/a.txt", numbered("line %d", 1, 9))
  world:script(
    call("read", { path = "src/a.txt" }),
    call("edit", { path = "src/a.txt", old_string = "line 5", new_string = "fifth" }),
    { say = "Look at `src/a.txt:7`." }
  )
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("Look at")
  nvim:see_no("working")
  local place = "{ vim.fn.expand('%:.'), vim.fn.line('.') }"
  nvim:press("<Esc><C-w>k?a.txt:7<CR><CR>")
  nvim:expect(place, { "src/a.txt", 7 })
  nvim:press("<C-w>p?fifth<CR><CR>")
  nvim:expect(place, { "src/a.txt", 5 })
  nvim:expect("vim.fn.winnr('$')", 3)
end

T["the plan updates in place"] = function(world)
  local function plan(first, second)
    return call("plan", { items = { { text = "Find it", status = first }, { text = "Fix it", status = second } } })
  end
  world:script(
    plan("active", "pending"),
    vim.tbl_extend("error", plan("done", "active"), { hold = "a" }),
    { say = "Half way." }
  )
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("○ Fix it")
  world:release("a")
  nvim:see("Half way.")
  assert(nvim:shows("✓ Find it") and select(2, nvim:screen():gsub("Fix it", "")) == 1, nvim:screen())
end

T["the view follows the stream unless the user has scrolled away"] = function(world)
  local function part(first, last)
    return vim.tbl_extend(
      "error",
      call("find", { pattern = "*" }),
      { say = numbered("row %d.", first, last), hold = "h" .. last }
    )
  end
  world:script(part(1, 100), part(101, 200), { say = numbered("row %d.", 201, 300) })
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("row 100.")
  nvim:press("<Esc><C-w>k?row 20<CR>")
  nvim:see_no("row 100.")
  world:release("h100")
  nvim:expect("vim.fn.search('row 200', 'nw') > 0", true)
  nvim:expect("vim.fn.getline('.')", "row 20.")
  nvim:see("row 20.")
  nvim:press("G")
  nvim:see("row 200.")
  world:release("h200")
  nvim:see("row 300.")
end

T["Markdown is highlighted one message at a time, and stays text"] = function(world)
  world:script(
    { say = "Some **strong** words\n\nvim: set ft=evil :\n\n```lua\nreturn 'quoted'" },
    { say = "Plain again, **bold**." }
  )
  local nvim = world:panel()
  nvim:press("100%{1+1}<CR>")
  nvim:see("Some strong words")
  nvim:see("'quoted'")
  nvim:see_no("working")
  assert(nvim:look("strong").bold and not nvim:look("words").bold, "emphasis")
  assert(nvim:look("'quoted'").foreground == nvim:get("vim.api.nvim_get_hl(0, { name = 'String' }).fg"), "code")
  nvim:press("more<CR>")
  nvim:see("Plain again, bold.")
  assert(nvim:look("Plain again").background ~= nvim:look("'quoted'").background, "the open fence leaked")
  assert(not nvim:shows("1002"), "the title was evaluated")
end

T["older history pages in"] = function(world)
  world:script({ say = "Noted.", ["repeat"] = true })
  local nvim = world:panel()
  nvim:press("the very first message<CR>")
  nvim:see("Noted.")
  for turn = 2, 4 do
    nvim:expect("require('radian.panel').session.state.turns", turn - 1)
    nvim:press("message " .. turn .. ("<C-j>filler"):rep(30) .. "<CR>")
  end
  nvim:expect("require('radian.panel').session.state.turns", 4)
  nvim:press("/compact<CR>")
  nvim:see("✓ Compacted")
  local id = nvim:get("require('radian.panel').session.id")
  nvim:quit()

  nvim = world:panel({ height = 16 })
  nvim:press("/resume " .. id .. "<CR>")
  nvim:expect("require('radian.panel').session.id", id)
  nvim:press("<Esc><C-w>k")
  nvim:wait("the first message", function()
    nvim:press("gg")
    return nvim:shows("› the very first message")
  end)
  nvim:expect("vim.fn.searchcount({ pattern = '^› ' }).total", 4)
end

T["a stale state has the session opened again"] = function(world)
  world:script({ say = "Kept by the server." })
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("Kept by the server.")
  nvim:lua([[
    local session = require("radian.panel").session
    session.transcript:reset({})
    vim.lsp.get_clients()[1].handlers["radian/state"](nil, { session = session.id, seq = 1e9, state = { stale = true } })
  ]])
  nvim:expect("vim.list_contains(vim.fn.getbufline('radian://transcript/shop', 1, '$'), 'Kept by the server.')", true)
end

T["a subagent's work is set in under its call"] = function(world)
  world:write("a.txt", "a\n")
  world:script(
    call("agent", { task = "look around" }),
    call("read", { path = "a.txt" }),
    { say = "Found." },
    { say = "All done." }
  )
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("All done.")
  assert(nvim:screen():find("▸   ✓ [Rr]ead"), nvim:screen())
end

T["items that arrive out of order are drawn in order, each in its own fold"] = function(world)
  local nvim = world:panel()
  local drawn = nvim:lua([[
    local transcript = require("radian.panel").session.transcript
    local items = vim.tbl_map(function(id)
      local kind = ({ i8 = "user", i11 = "assistant" })[id] or "tool"
      return { id = id, parent = id:match("^(.*)%."), kind = kind, status = "done", title = id, text = id }
    end, { "i8", "i9", "i9.2", "i9.10", "i10", "i11", "i12" })
    local function drawing()
      return vim.api.nvim_win_call(vim.fn.bufwinid(transcript.buf), function()
        return vim.fn.map(vim.fn.getline(1, "$"), "foldclosed(v:key + 1) .. v:val")
      end)
    end
    transcript:reset(items)
    local drawn = { drawing() }
    transcript:reset(vim.list_slice(items, 5))
    transcript:prepend(vim.list_slice(items, 1, 4))
    table.insert(drawn, drawing())
    for _, order in ipairs({ { 7, 6, 5, 4, 3, 2, 1 }, { 1, 5, 2, 4, 7, 3, 6 } }) do
      transcript:reset({})
      for _, index in ipairs(order) do
        transcript:put(items[index])
      end
      table.insert(drawn, drawing())
    end
    return drawn
  ]])
  assert(vim.deep_equal(drawn, { drawn[1], drawn[1], drawn[1], drawn[1] }), vim.inspect(drawn))
end

return T
