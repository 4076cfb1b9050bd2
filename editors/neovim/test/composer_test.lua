local T = {}

local text = "table.concat(vim.fn.getline(1, '$'), '\\n')"

T["Enter steers a running turn, and Ctrl-C hands an unsent steer back"] = function(world)
  world:script({ say = "Going", hold = "a" }, { say = "Steered", hold = "b" })
  local nvim = world:panel()
  nvim:press("start<CR>")
  nvim:see("Going")
  nvim:press("turn left<CR>")
  nvim:see("↳ turn left")
  world:release("a")
  nvim:see("Steered")
  world:assert_sent("turn left")
  nvim:press("never sent<CR>typing")
  nvim:see("↳ never sent")
  nvim:press("<C-c>")
  nvim:see_no("working")
  nvim:expect(text, "never sent\ntyping")
  nvim:press("<C-c>")
  nvim:expect(text, "")
end

T["Esc only leaves Insert mode"] = function(world)
  world:script(
    { say = "Going", hold = "a", calls = { { name = "find", args = { pattern = "*" } } } },
    { say = "Finished." }
  )
  local nvim = world:panel()
  nvim:press("start<CR>")
  nvim:see("Going")
  nvim:press("kept<Esc><Esc><Esc>")
  nvim:expect("vim.fn.mode()", "n")
  world:release("a")
  nvim:see("Finished.")
  nvim:expect(text, "kept")
end

T["L02: Tab completes commands, their arguments and paths"] = function(world)
  world:write("notes/größe.txt", "")
  local nvim = world:panel()
  for typed, want in pairs({
    ["/them"] = "/theme",
    ["/theme li"] = "/theme light",
    ["😀 看 @notes/gr"] = "😀 看 @notes/größe.txt",
  }) do
    nvim:press("<C-u>" .. typed .. "<Tab>")
    nvim:expect("vim.trim(vim.fn.getline(1))", want)
    nvim:press("<Esc>S")
  end
  nvim:press("/zzz<Tab>")
  nvim:expect(text, "/zzz")
  nvim:press("<C-u>/t<Tab>")
  nvim:expect("vim.fn.pumvisible()", 1)
  nvim:press("<CR>")
  nvim:expect("{ vim.fn.pumvisible(), vim.fn.getline(1):match('^/t%a+') ~= nil }", { 0, true })
end

T["a key starts a new line, and Up and Down go through the history"] = function(world)
  world:script({ say = "Got it." })
  local nvim = world:panel()
  nvim:press("one<C-j>two<S-CR>three<CR>")
  nvim:see("Got it.")
  world:assert_sent([[one\ntwo\nthree]])
  nvim:press("/nonsense<CR>")
  nvim:see("nknown command")
  nvim:press("unsent<Up>")
  nvim:expect(text, "/nonsense")
  nvim:press("<Up>")
  nvim:expect(text, "one\ntwo\nthree")
  nvim:press("<Up>")
  nvim:expect("vim.fn.line('.')", 2)
  nvim:press("<Down><Down><Down>")
  nvim:expect(text, "unsent")
end

T["a draft and the history outlive the editor"] = function(world)
  world:script({ say = "Got it." })
  local nvim = world:panel()
  nvim:press("sent before<CR>")
  nvim:see("Got it.")
  local id = nvim:get("require('radian.panel').session.id")
  nvim:press("half a thought")
  nvim:quit()
  nvim = world:nvim()
  nvim:press(":Radian /resume " .. id .. "<CR>")
  nvim:see("half a thought")
  nvim:press(":Radian<CR><Up>")
  nvim:expect(text, "sent before")
end

T[":Radian takes any line, completes it, and leaves the cursor alone"] = function(world)
  local nvim = world:nvim({ file = "a.txt" })
  nvim:expect("vim.fn.getcompletion('Radian /them', 'cmdline')", { "/theme" })
  nvim:expect("vim.fn.getcompletion('Radian /theme mo', 'cmdline')", { "mono" })
  nvim:press(':Radian !echo "a  b" | tr a-z A-Z<CR>')
  nvim:see("A  B")
  nvim:press(":Radian /new<CR>")
  nvim:see_no("A  B")
  nvim:expect("{ vim.fn.expand('%:t'), vim.fn.mode() }", { "a.txt", "n" })
end

T["a visual range attaches the selection"] = function(world)
  world:write("a.txt", "alpha\nbravo\ncharlie\ndelta\n")
  world:script({ say = "Saw two." }, { say = "Saw one." })
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press("jVj:Radian explain<CR>")
  nvim:see("Saw two.")
  world:assert_sent([[bravo\ncharlie]])
  assert(not world:last_request():find("delta"), "sent more than the selection")
  nvim:press("GV<Plug>(radian-attach)")
  nvim:see("+ a.txt:4-4")
  nvim:press("and this<CR>")
  nvim:see("Saw one.")
  world:assert_sent("delta")
end

T["a message can carry the whole file, unsaved"] = function(world)
  world:write("a.txt", "alpha\nbravo\n")
  world:script({ say = "Saw all." })
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press("Gocharlie<Esc><Plug>(radian-attach)")
  nvim:see("+ a.txt:1-3")
  nvim:press("explain<CR>")
  nvim:see("Saw all.")
  world:assert_sent([[alpha\nbravo\ncharlie]])
end

T["Ctrl-C hands back a message that a hook holds"] = function(world)
  local config = "../home/.radian/config.toml"
  world:write(config, world:read(config) .. '[[hooks.UserPromptSubmit]]\ncommand = "sleep 600"\ntimeout = 600\n')
  local nvim = world:panel()
  nvim:press("held up<CR>typing")
  nvim:see("working")
  nvim:press("<C-c>")
  nvim:see_no("working")
  nvim:expect(text, "held up\ntyping")
end

T["Messages that a hook refuses come back in the order typed"] = function(world)
  local config = "../home/.radian/config.toml"
  local hook = '[[hooks.UserPromptSubmit]]\ncommand = "until [ -e go ]; do sleep 0.05; done; exit 2"\n'
  world:write(config, world:read(config) .. hook)
  local nvim = world:panel()
  nvim:press("one<CR>two<CR>three<CR>typing")
  nvim:expect(text, "typing")
  world:write("go", "")
  nvim:expect(text, "one\ntwo\nthree\ntyping")
end

T["Ctrl-C stops a shell line"] = function(world)
  local nvim = world:panel()
  nvim:press("!echo began | tr a-z A-Z; sleep 600<CR>")
  nvim:see("BEGAN")
  nvim:see("● shell")
  nvim:press("<C-c>")
  nvim:see_no("● shell")
end

T["Ctrl-C stops a compaction, which commits nothing"] = function(world)
  world:script({ say = "Noted." }, { say = "A summary", hold = "a" }, { say = "Still whole." })
  local nvim = world:panel()
  nvim:press("the first message<CR>")
  nvim:see("Noted.")
  nvim:see_no("working")
  nvim:press("/compact<CR>go on")
  nvim:wait("the request for a summary", function()
    return #vim.json.decode(world:http("GET", "/requests")) == 2
  end)
  nvim:see("● Compacting")
  nvim:press("<C-c>")
  nvim:see_no("● ")
  nvim:expect(text, "go on")
  nvim:press("<CR>")
  nvim:see("Still whole.")
  world:assert_sent("the first message")
  assert(not world:last_request():find("A summary") and not nvim:shows("✓ Compacted"), nvim:screen())
end

T["Ctrl-C stops a loop that waits between turns"] = function(world)
  world:script({ say = "Checked." })
  local nvim = world:panel()
  nvim:press("/loop --every 10m check<CR>kept")
  nvim:see("Checked.")
  nvim:expect("require('radian.panel').session.state.turns", 1)
  nvim:see_no("working")
  nvim:press("<C-c>")
  nvim:see_no("loop active")
  nvim:expect(text, "kept")
end

T["Up and Down move through a wrapped line before the history"] = function(world)
  local nvim = world:panel()
  local long = ("word "):rep(15) .. "end"
  nvim:press("/nonsense<CR>" .. long .. "<Up>")
  nvim:expect("{ vim.fn.getline(1), vim.fn.winline() }", { long, 1 })
  nvim:press("<Down>")
  nvim:expect("vim.fn.winline()", 2)
  nvim:press("<Up><Up>")
  nvim:expect(text, "/nonsense")
  nvim:press("<Down>")
  nvim:expect(text, long)
end

T["typing narrows the completion menu, and no other menu takes Enter"] = function(world)
  world:script({ say = "Sent." })
  local nvim = world:panel({ file = "a.txt", init = "pcall(vim.cmd, 'set autocomplete')" })
  nvim:press("/<Tab>")
  nvim:see("/sessions")
  nvim:press("hel")
  nvim:see_no("/sessions")
  nvim:press("<CR>")
  nvim:expect("vim.trim(vim.fn.getline(1))", "/help")
  nvim:press("<C-u>alphabet al")
  nvim:expect(text, "alphabet al")
  nvim:press("<CR>")
  nvim:see("Sent.")
end

T["a draft comes back once from a session that was left"] = function(world)
  world:script({ say = "Got it." })
  local nvim = world:panel()
  nvim:press("hello<CR>half a thought")
  nvim:see("Got it.")
  nvim:see_no("working")
  local id = nvim:get("require('radian.panel').session.id")
  nvim:expect("require('radian.panel').session.draft", "half a thought")
  nvim:press("<Esc>:Radian /new<CR>")
  nvim:see_no("Got it.")
  nvim:press(":Radian /resume " .. id .. "<CR>")
  nvim:see("Got it.")
  nvim:expect(text, "half a thought")
  nvim:wait("the draft to be on disk again", function()
    return world:run({ "sh", "-c", "grep -rl 'half a thought' ~/.radian || true" }):find(id .. ".draft", 1, true)
  end)
end

T["a refused line gives its attachment back"] = function(world)
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press("V:Radian<CR>/bwt why?<CR>")
  nvim:see("nknown command")
  nvim:see("+ a.txt:1-1")
end

return T
