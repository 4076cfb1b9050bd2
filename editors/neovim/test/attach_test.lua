local World = require("world")

local T = {}

local loaded = [[vim.tbl_filter(function(name) return name:match("^radian") end, vim.tbl_keys(package.loaded))]]
local server_pid = "vim.api.nvim_get_proc_children(vim.fn.getpid())[1]"

T["loads nothing and takes no key until it is used"] = function(world)
  local keys =
    [[vim.tbl_map(function(map) return map.lhs end, vim.list_extend(vim.api.nvim_get_keymap(""), vim.api.nvim_get_keymap("i")))]]
  local stock = world:nvim({ bare = true }):get(keys)
  local nvim = world:nvim({ file = "a.txt" })
  nvim:expect(loaded, {})
  nvim:expect("require('radian').status()", "")
  nvim:expect(loaded, { "radian" })
  nvim:expect(server_pid, nil)
  nvim:press("<Plug>(radian-toggle)")
  nvim:see("scripted/demo")
  for _, key in ipairs(nvim:get(keys)) do
    assert(vim.list_contains(stock, key) or vim.startswith(key, "<Plug>(radian-"), "took " .. key)
  end
  nvim:press("<Esc><Plug>(radian-toggle)")
  nvim:expect("vim.fn.winnr('$')", 1)
end

T["installs from a git URL and runs with no setup()"] = function(world)
  local origin = world.root .. "/radian-lsp"
  vim.fn.mkdir(origin .. "/editors", "p")
  world:run({ "cp", "-R", "plugin", "lua", origin }, World.repository)
  world:run({ "cp", "-R", "editors/neovim", origin .. "/editors" }, World.repository)
  world:run({ "sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a" }, origin)
  -- Neovim 0.11 has no vim.pack, and takes a clone in a package directory.
  local nvim = world:nvim({
    bare = true,
    init = ([[
      local url = %q
      if vim.pack then
        vim.pack.add({ url }, { confirm = false })
      else
        vim.fn.system({ "git", "clone", url, vim.fn.stdpath("config") .. "/pack/a/opt/radian-lsp" })
        vim.cmd("packadd! radian-lsp")
      end
      vim.o.statusline = require("radian").status()
    ]]):format("file://" .. origin),
    width = 200,
    height = 50,
  })
  world:script({ say = "Hello from the clone." })
  nvim:press(":Radian hello<CR>")
  nvim:see("Hello from the clone.")
  nvim:press(":help radian<CR>")
  nvim:expect("vim.fn.expand('%:p'):match('/pack/.*/(editors/neovim/doc/radian.txt)')", "editors/neovim/doc/radian.txt")
end

T["L03: one server serves every folder and every file buffer"] = function(world)
  world:write("a.txt", "a\n")
  world:write("../other/.git/HEAD", "ref: refs/heads/main\n")
  world:write("../other/b.txt", "only in the other folder\n")
  local nvim = world:panel({ file = "a.txt" })
  world:script({ calls = { { name = "read", args = { path = "b.txt" } } } }, { say = "Read it." })
  nvim:press("<Esc><C-w>h:edit ../other/b.txt<CR>:Radian read b<CR>")
  nvim:see("Read it.")
  world:assert_sent("only in the other folder")
  nvim:expect("#vim.lsp.get_clients()", 1)
  nvim:expect("vim.tbl_count(vim.lsp.get_clients()[1].attached_buffers)", 2)
  nvim:press(":edit a.txt<CR>:Radian<CR>")
  nvim:see_no("Read it.")
end

T["a server that is killed is restarted, and its session reopened"] = function(world)
  local nvim = world:panel({ file = "a.txt" })
  world:script({ say = "First answer." }, { say = "Second answer." })
  nvim:press("remember this<CR>")
  nvim:see("First answer.")
  nvim:see_no("working")
  nvim:press("half typed")
  vim.uv.kill(nvim:get(server_pid), "sigkill")
  nvim:see("radian-lsp died (signal 9) and was restarted")
  nvim:press(" and more<CR>")
  nvim:see("Second answer.")
  nvim:see("First answer.")
  world:assert_sent("remember this")
  world:assert_sent("half typed and more")
  nvim:expect("#vim.lsp.get_clients({ bufnr = 1 })", 1)
end

T["a server that cannot run is reported, and the message is kept"] = function(world)
  local nvim = world:nvim({ init = "vim.g.radian = { cmd = { 'absent' } }" })
  nvim:press(":Radian<CR>")
  nvim:see("Cannot run absent")
  nvim:press("my words<CR>")
  nvim:expect("vim.fn.getline(1)", "my words")
  nvim = world:nvim({ init = "vim.g.radian = { cmd = { 'false' } }" })
  nvim:press(":Radian<CR>")
  nvim:see("keeps dying (exit code 1)")
end

T["L04: the server ends with Neovim, which the panel does not hold open"] = function(world)
  local nvim = world:panel()
  local pid = nvim:get(server_pid)
  nvim:press("<Esc><C-w>h:quit<CR>")
  nvim:wait("both to exit", function()
    local state = vim.system({ "ps", "-o", "stat=", "-p", tostring(pid) }):wait().stdout
    return nvim.exited and (state == "" or state:match("Z"))
  end)
end

T["the panel survives :bdelete, :only and a second tab page"] = function(world)
  world:script({ say = "Still here", hold = "a" })
  local nvim = world:panel({ file = "a.txt" })
  nvim:press("hello<CR>unsent")
  nvim:see("Still here")
  for _, keys in ipairs({ ":bdelete", "<C-w>k:bwipeout", "<C-w>h:only", ":only", ":tabnew" }) do
    nvim:press("<Esc>" .. keys .. "<CR>")
    nvim:see_no("Still here")
    nvim:expect("vim.fn.winnr('$')", 1)
    nvim:press(":Radian<CR>")
    nvim:see("Still here")
    nvim:expect("{ vim.fn.getline(1), vim.fn.winnr('$') }", { "unsent", 3 })
  end
end

T["options place the panel and reach the server"] = function(world)
  local nvim = world:nvim({
    init = "require('radian').setup({ side = 'left', width = 50, settings = { model = 'scripted/chosen' } })",
  })
  nvim:press(":Radian<CR>")
  nvim:see("scripted/chosen")
  nvim:expect("{ vim.fn.win_screenpos(0)[2], vim.fn.winwidth(0) }", { 1, 50 })
end

T[":checkhealth finds the server and a bad option"] = function(world)
  local nvim = world:nvim({ init = "vim.g.radian = vim.tbl_extend('force', vim.g.radian, { side = 'up' })" })
  nvim:press(":checkhealth radian<CR>")
  nvim:see('vim.g.radian.side must be "left" or "right"')
  nvim:see("Found " .. world.server)
  nvim:see("scripted/demo")
end

T["loads in lazy.nvim's order: after start-up, through vim.loader, and then `opts`"] = function(world)
  local nvim = world:nvim({
    bare = true,
    init = ([[
      vim.loader.enable()
      vim.o.loadplugins = false
      vim.api.nvim_create_user_command("Load", function()
        local clone = %q
        vim.opt.runtimepath = vim.list_extend({ clone }, vim.api.nvim_get_runtime_file("", true))
        vim.cmd.source(clone .. "/plugin/radian.lua")
        require("radian").setup({ cmd = { "radian-lsp" } })
      end, {})
    ]]):format(World.repository),
  })
  nvim:press(":Load<CR>:Radian<CR>")
  nvim:see("scripted/demo")
  nvim:expect("vim.fn.getcompletion('radian-install', 'help')", { "radian-install" })
end

T["a queued message and a draft outlive a server that is killed"] = function(world)
  world:script({ say = "Going", hold = "a" })
  local nvim = world:panel({ width = 80 })
  nvim:press("start<CR>")
  nvim:see("Going")
  nvim:press("/queue turn left<CR>half")
  nvim:see("↳ turn left")
  nvim:expect("require('radian.panel').session.draft", "half")
  nvim:press(" typed")
  vim.uv.kill(nvim:get(server_pid), "sigkill")
  nvim:see("restarted")
  nvim:see("scripted/demo")
  nvim:expect("vim.fn.getline(1, '$')", { "turn left", "half typed" })
end

return T
