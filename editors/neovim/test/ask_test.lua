local T = {}

local function call(name, args)
  return { calls = { { name = name, args = args } } }
end

local function question(multiple)
  local options = { { label = "Red", description = "warm" }, { label = "Green" }, { label = "Blue" } }
  return call("ask", { question = "Which colour?", options = options, multiple = multiple })
end

---The newest tool result that the model was sent.
local function answer(world)
  local requests = vim.json.decode(world:http("GET", "/requests"))
  return vim.iter(requests[#requests].messages):rfind(function(message)
    return message.role == "tool"
  end).content
end

local function stored(world, nvim, key)
  nvim:wait(key .. " to be stored", function()
    return (world:read("../home/.radian/credentials.json") or ""):find(key, 1, true)
  end)
end

T["no question or side answer steals a keystroke"] = function(world)
  world:script(
    { when = "aside", say = "A side answer." },
    vim.tbl_extend("error", call("shell", { command = "touch made" }), { say = "Next", hold = "a" }),
    { say = "Refused, then." }
  )
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press(":Radian go<CR>")
  nvim:see("Next")
  nvim:press(":Radian /btw aside<CR>iany")
  world:release("a")
  nvim:see("Approve")
  nvim:see("A side answer.")
  nvim:press(" yarn<CR>1")
  nvim:expect("{ vim.fn.mode(), vim.fn.getline(1, '$') }", { "i", { "any yarn", "1" } })
  nvim:press("<Esc><Esc>:Radian<CR><CR>")
  nvim:see("Refused, then.")
  assert(not world:read("made"), "a stray Enter approved the command")
  nvim:expect("vim.fn.expand('%:t')", "a.txt")
end

T["a stream and a question disturb no mode"] = function(world)
  world:write("a.txt", "alpha\nalpine\n")
  local nvim = world:nvim({ file = "a.txt" })
  local mode = "{ vim.fn.mode(1), vim.fn.pumvisible(), vim.fn.getcmdwintype(), vim.fn.getpos('v'), vim.fn.getcurpos() }"
  for turn, keys in ipairs({ "ggvl", "Goal<C-n>", "q:" }) do
    local hold = "h" .. turn
    local calls = { { name = "find", args = { pattern = "*" } }, question(false).calls[1] }
    world:script({ think = "Hm.\nHm.", say = "Turn " .. turn, hold = hold, calls = calls })
    nvim:press(":Radian go<CR>")
    nvim:see("Turn " .. turn)
    nvim:press(keys)
    local before = nvim:get(mode)
    world:release(hold)
    nvim:see("1  Red")
    nvim:lua("require('radian').cancel()")
    nvim:see_no("1  Red")
    nvim:see_no("working")
    nvim:expect(mode, before)
    nvim:press(keys == "q:" and ":quit<CR>" or "<Esc>")
  end
end

T["an approval shows the command, and takes a note"] = function(world)
  world:script(call("shell", { command = "touch one\ntouch two" }), { say = "Understood." })
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("Approve")
  nvim:see("  touch two")
  nvim:press("yay")
  nvim:expect("vim.fn.getline(1)", "yay")
  nvim:press("<C-u><CR>")
  nvim:see("q declines")
  nvim:press("iuse make<CR>")
  nvim:see("Understood.")
  assert(answer(world):find("use make") and not world:read("one"), answer(world))
  nvim:expect("{ vim.bo.filetype, vim.fn.mode() }", { "radian_composer", "i" })
end

T["an untrusted folder asks first, and then shows each edit as a diff"] = function(world)
  world:write("a.txt", "old words\n")
  world:script(
    call("read", { path = "a.txt" }),
    call("edit", { path = "a.txt", old_string = "old", new_string = "new" }),
    { say = "Edited." }
  )
  local nvim = world:panel({ untrusted = true })
  nvim:press("go<CR>")
  nvim:see("1  No")
  nvim:press("<CR>1")
  nvim:see("Approve")
  nvim:see("- old words")
  nvim:see("+ new words")
  nvim:press("<CR>y")
  nvim:see("Edited.")
  assert(world:read("a.txt") == "new words\n", "not edited")
end

T["questions take one, several or typed answers"] = function(world)
  local nvim = world:panel()
  for turn, case in ipairs({
    { question(false), "2", "Green" },
    { question(true), "1jj<Space><CR>", "Red.*Blue" },
    { question(false), "iMauve<CR>", "Mauve" },
  }) do
    world:script(case[1], { say = "Thanks " .. turn })
    nvim:press("go<CR>")
    nvim:see("Red  warm")
    nvim:press("<CR>" .. case[2])
    nvim:see("Thanks " .. turn)
    nvim:see_no("working")
    assert(answer(world):find(case[3]), answer(world))
  end
end

T["a question waits while the panel is closed, and goes when its turn is cancelled"] = function(world)
  world:script(vim.tbl_extend("error", question(false), { say = "Hm", hold = "a" }))
  local nvim = world:panel()
  nvim:press("go<CR>")
  nvim:see("Hm")
  nvim:press("<Esc>:quit<CR>")
  nvim:expect("vim.fn.winnr('$')", 1)
  world:release("a")
  nvim:see("Radian has a question")
  nvim:press(":Radian<CR>")
  nvim:see("1  Red")
  nvim:press("<Plug>(radian-cancel)")
  nvim:see_no("1  Red")
end

T["Esc declines a confirmation, but no approval"] = function(world)
  world:script(call("shell", { command = "touch made" }), { say = "Made it." })
  local nvim = world:panel()
  nvim:press("/access full<CR>")
  nvim:see("q declines")
  nvim:press("<Esc>")
  nvim:see("nothing was changed")
  nvim:press("go<CR>")
  nvim:see("Approve")
  nvim:press("<CR>")
  nvim:see("q declines")
  nvim:press("<Esc>y")
  nvim:see("Made it.")
  assert(world:read("made"), "Esc denied the command")
end

T["a key is typed hidden"] = function(world)
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press(":Radian /login scripted<CR>")
  nvim:see("Secret:")
  nvim:press("sk-hidden-0123456789")
  nvim:see("Secret: " .. ("*"):rep(20))
  nvim:press("<CR>")
  stored(world, nvim, "sk-hidden-0123456789")
  assert(not nvim:shows("sk-hidden"), "the key is on the screen")
  nvim:expect("vim.fn.execute('history all'):find('hidden')", nil)
end

T["a command's questions follow one another, unless the user has typed on"] = function(world)
  local nvim = world:panel()
  nvim:press("/login custom<CR>")
  nvim:see("Answer:")
  nvim:press("mine<CR>")
  nvim:see("Which protocol")
  nvim:see("q declines")
  nvim:press("q")
  nvim:see("nothing was changed")
  nvim:press("/access full<CR>y")
  nvim:see("Remove the sandbox")
  nvim:press("es")
  nvim:expect("vim.fn.getline(1)", "yes")
end

T["/btw streams into a float, which Esc closes and a bare /btw reopens"] = function(world)
  world:script({ say = "A mutex is a lock", hold = "a" }, { say = "Never ends", hold = "b" })
  local nvim = world:panel()
  nvim:press("/btw what is a mutex?<CR>")
  nvim:see("A mutex is a lock")
  nvim:see("By the way")
  world:release("a")
  nvim:expect("require('radian').status():find('btw')", nil)
  nvim:press("<Esc><Esc>")
  nvim:see_no("mutex")
  nvim:press("i/btw<CR>")
  nvim:see("A mutex is a lock")
  nvim:press("/btw again<CR>")
  nvim:see("Never ends")
  nvim:press("/btw a third<CR>")
  nvim:expect("vim.fn.getbufline('radian://transcript/shop', 1)[1]:find('side question') ~= nil", true)
  nvim:see("Never ends")
  nvim:press("<Esc><Esc>")
  nvim:see_no("Never ends")
  nvim:see_no("● btw")
end

T["a key that is typed before /login asks for it goes nowhere else"] = function(world)
  world:write("a.txt", "mine\n")
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press(":Radian /login scripted<CR>sk-ahead-1<CR>")
  stored(world, nvim, "sk-ahead-1")
  nvim:press(":Radian /login custom other chat<CR>sk-astray")
  nvim:see("usage")
  nvim:press(":Radian /login custom<CR>")
  nvim:see("Answer:")
  nvim:press("other<CR>")
  nvim:see("Which protocol")
  nvim:press("2")
  nvim:see("Its base URL")
  nvim:press(world.url .. "<CR>sk-ahead-2<CR>")
  stored(world, nvim, "sk-ahead-2")

  world:script(question(false))
  nvim:press(":Radian<CR>go<CR>")
  nvim:see("1  Red")
  nvim:press("/login scripted<CR>sk-ahead-3<CR>")
  stored(world, nvim, "sk-ahead-3")
  nvim:see("1  Red")
  nvim:expect("{ vim.fn.mode(), vim.fn.getline(1), vim.fn.getbufline(1, 1, '$') }", { "i", "", { "mine" } })
  assert(not nvim:shows("sk-a"), nvim:screen())
end

T["a key that is pasted while the server starts goes to the hidden prompt"] = function(world)
  local slow = ("until [ -e go ]; do sleep 0.05; done; exec %s"):format(world.server)
  local nvim = world:nvim({ file = "a.txt", init = ("vim.g.radian = { cmd = { 'sh', '-c', %q } }"):format(slow) })
  nvim:press(":Radian /login scripted<CR>")
  nvim:see("not connected")
  nvim:call("nvim_paste", "sk-pasted", false, -1)
  world:write("go", "")
  nvim:see("Secret: *********")
  nvim:press("<CR>")
  stored(world, nvim, "sk-pasted")
  nvim:call("nvim_paste", "later", false, -1)
  nvim:expect("vim.fn.getbufline(1, 1, '$')", { "later" })
end

return T
