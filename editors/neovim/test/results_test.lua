local T = {}

-- A picker such as a user's plugin would supply; `pick` chooses the entry that holds some text.
local picker = [[
vim.ui.select = function(items, options, choose)
  _G.offer = { items = items, options = options, choose = choose }
end
]]

local function pick(nvim, text)
  nvim:wait("a picker with " .. text, function()
    return nvim:lua(
      [[
      local offer = _G.offer or { items = {} }
      for _, item in ipairs(offer.items) do
        if offer.options.format_item(item):lower():find(..., 1, true) then
          _G.offer = nil
          offer.choose(item)
          return true
        end
      end
    ]],
      text
    )
  end)
end

local function colour(nvim, group)
  return nvim:get("vim.api.nvim_get_hl(0, { name = ..., link = false }).fg", group)
end

T["/sessions is a vim.ui.select that never switches by itself"] = function(world)
  world:script({ say = "Old answer." })
  local nvim = world:panel({ init = picker })
  nvim:press("about llamas<CR>")
  nvim:see("Old answer.")
  nvim:see_no("working")
  nvim:press("/new<CR>")
  nvim:see_no("Old answer.")
  nvim:press("/sessions<CR>")
  pick(nvim, "llamas")
  assert(not nvim:shows("Old answer."), "switched")
  pick(nvim, "open")
  nvim:see("Old answer.")
end

T["/model is a vim.ui.select"] = function(world)
  local nvim = world:panel({ init = picker })
  nvim:press("/model scripted/other<CR>")
  nvim:expect("require('radian').status():match('scripted/%a+')", "scripted/other")
  nvim:press("/model<CR>")
  pick(nvim, "list its models")
  pick(nvim, "scripted/")
  nvim:wait("the switch", function()
    return select(2, nvim:screen():gsub("The model is", "")) == 2
  end)
end

T["memory is a vim.ui.select, and forgetting asks first"] = function(world)
  world:run({ world.server, "memory", "add", "deploys need the office vpn" })
  local nvim = world:panel({ init = picker })
  nvim:press("/memory list<CR>")
  pick(nvim, "office vpn")
  pick(nvim, "forget")
  nvim:see("q declines")
  assert(world:run({ world.server, "memory", "list" }):find("office"), "forgot before the answer")
  nvim:press("y")
  nvim:wait("the record to go", function()
    return not world:run({ world.server, "memory", "list" }):find("office")
  end)
end

T["/memory manage is a buffer that is imported on :write"] = function(world)
  world:run({ world.server, "memory", "add", "deploys need the office vpn" })
  local nvim = world:panel()
  nvim:press("/memory manage<CR>")
  nvim:expect("vim.bo.filetype", "markdown")
  nvim:press(":%s/office/garage/<CR>:write<CR>")
  nvim:see("│  Imported into")
  nvim:wait("the import", function()
    return world:run({ world.server, "memory", "list" }):find("garage")
  end)
end

T["the inspector draws the server's pages and runs their actions"] = function(world)
  world:script({ calls = { { name = "shell", args = { command = "sleep 600", background = true } } } })
  world:script({ say = "Started.", ["repeat"] = true })
  local nvim = world:panel({ init = picker })
  nvim:press("/auto on<CR>go<CR>")
  nvim:see("1 job")
  nvim:press("/jobs<CR>")
  nvim:expect("{ vim.bo.filetype, vim.fn.search('sleep 600', 'c') > 0 }", { "radian_inspector", true })
  nvim:press("<Tab>")
  nvim:expect("vim.fn.search('^grep') > 0", true)
  nvim:press("<S-Tab>")
  nvim:expect("vim.fn.search('sleep 600', 'c') > 0", true)
  nvim:press("<CR>")
  pick(nvim, "stop")
  nvim:see("› /jobs kill 1")
  nvim:press("<CR>")
  nvim:see_no("1 job")
  nvim:press("/panel<CR>")
  nvim:see("r refresh")
  nvim:press("<Esc>")
  nvim:see_no("r refresh")
  nvim:expect("vim.bo.filetype", "radian_composer")
end

T["an inspector that was left open comes to where the user is"] = function(world)
  local nvim = world:nvim()
  nvim:press(":Radian /jobs<CR>")
  nvim:see("r refresh")
  nvim:press(":tabnew<CR>:Radian /tools<CR>")
  nvim:expect("{ vim.fn.tabpagenr(), vim.fn.search('^grep') > 0 }", { 2, true })
end

T["/copy fills the clipboard register"] = function(world)
  world:script({ say = "Run:\n\n```sh\nmake test\n```\n" })
  local nvim = world:panel({
    init = [[
      local function copy(lines) _G.copied = vim.trim(table.concat(lines, "\n")) end
      local function paste() return {} end
      vim.g.clipboard = { name = "test", copy = { ["+"] = copy, ["*"] = copy }, paste = { ["+"] = paste, ["*"] = paste } }
    ]],
  })
  nvim:press("how?<CR>")
  nvim:see("make test")
  nvim:see_no("working")
  nvim:press("/copy code<CR>")
  nvim:expect("_G.copied", "make test")
end

T["colours follow the colour scheme until /theme, which is saved"] = function(world)
  world:write("../home/.radian/themes/sea.json", '{"user": "#0088ff", "background": "#001122"}')
  local nvim = world:panel({ init = "vim.cmd.colorscheme('habamax')" })
  assert(colour(nvim, "RadianUser") == colour(nvim, "Identifier"), "not linked")
  nvim:press("/theme sea<CR>")
  nvim:expect("vim.api.nvim_get_hl(0, { name = 'RadianUser' }).fg", 0x0088ff)
  nvim:call("nvim_command", "colorscheme morning")
  assert(colour(nvim, "RadianUser") == 0x0088ff, "lost with the colour scheme")
  local settings = world:read("../home/.radian/config.toml")
  assert(settings:find('theme = "sea"') and settings:find("# My settings.") and settings:find("# for now"), settings)
  nvim:quit()

  nvim = world:panel()
  assert(nvim:look("Ask, /command").background == 0x001122, "not drawn after a restart")
  nvim:press("/theme editor<CR>")
  nvim:expect("vim.api.nvim_get_hl(0, { name = 'RadianUser' }).link", "Identifier")
end

T["the status line has the model, context use, cost, queue and goal"] = function(world)
  local settings = "../home/.radian/config.toml"
  world:write(settings, world:read(settings) .. "inputPrice = 10.0\n")
  world:script({ say = "One.", usage = { input = 50000 } }, { say = "Two", hold = "a" })
  local nvim =
    world:panel({ init = [[vim.o.laststatus = 3; vim.o.statusline = "[%{%v:lua.require'radian'.status()%}]"]] })
  nvim:press("hello<CR>")
  nvim:see("One.")
  nvim:see_no("working")
  nvim:press("/goal tidy up<CR>")
  nvim:see("Two")
  nvim:press("/queue later<CR>")
  nvim:wait("the status line", function()
    return nvim:screen():find("%[● working · 1 queued · goal active · scripted/demo · %d+%% context · %$0%.50")
  end)
end

T["/context is drawn as a bar"] = function(world)
  local nvim = world:panel()
  nvim:press("/context<CR>")
  nvim:see("━───")
end

return T
