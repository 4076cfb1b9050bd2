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

T["Ctrl-C stops a shell line"] = function(world)
  local nvim = world:panel()
  nvim:press("!echo began | tr a-z A-Z; sleep 600<CR>")
  nvim:see("BEGAN")
  nvim:see("● shell")
  nvim:press("<C-c>")
  nvim:see_no("● shell")
end

return T
