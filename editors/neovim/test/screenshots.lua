-- nvim -l test/screenshots.lua DIRECTORY: photographs the plugin at work, with a scripted model.
package.path = vim.fs.dirname(vim.fn.fnamemodify(arg[0], ":p")) .. "/?.lua;" .. package.path
local World = require("world")
local picture = require("picture")

local cart = [[
local cart = {}

local TAX = 0.19

local function round(amount)
  return math.floor(amount * 100 + 0.5) / 100
end

--- The price of an order, tax included.
function cart.total(lines)
  local sum = 0
  for _, line in ipairs(lines) do
    sum = sum + round(line.price * (1 + TAX))
  end
  return sum
end

function cart.is_empty(lines)
  return #lines == 0
end

return cart
]]

local answer = [[
The total was **rounded once for each line**, so three items at 0.10 came to a cent too much. It is now rounded once, in `cart.lua:15`:

```lua
return round(sum * (1 + TAX))
```
]]

local function plan(first, second)
  local items = { { text = "Round the total once", status = first }, { text = "Run the tests", status = second } }
  return { name = "plan", args = { items = items } }
end

local function scenes(world, shoot)
  world:write("cart.lua", cart)
  world:write("check.sh", "echo '3 passed'\n")
  world:script({
    think = "The cent is probably lost in rounding. I will read the cart first.",
    calls = { { name = "grep", args = { pattern = "round" } }, { name = "read", args = { path = "cart.lua" } } },
  }, {
    calls = {
      plan("active", "pending"),
      {
        name = "edit",
        args = {
          path = "cart.lua",
          old_string = "round(line.price * (1 + TAX))\n  end\n  return sum",
          new_string = "line.price\n  end\n  return round(sum * (1 + TAX))",
        },
      },
    },
  }, {
    calls = { plan("done", "active"), { name = "shell", args = { command = "sh check.sh" } } },
  }, { calls = { plan("done", "done") } }, { say = answer, usage = { input = 9000, output = 80 } }, {
    say = "No. `math.floor(x + 0.5)` rounds halves **up**; banker's rounding sends them to the nearest even digit.",
  })
  local nvim =
    world:panel({ file = "cart.lua", width = 132, height = 40, init = "vim.o.number = true; vim.o.laststatus = 3" })
  nvim:press("Why is the total off by a cent?<CR>")
  nvim:see("Approve")
  nvim:press("<CR>")
  nvim:see("q declines")
  nvim:see("RadianHunk")
  shoot(nvim, "approval")
  nvim:press("y")
  nvim:see("a cent too much")
  nvim:see_no("working")
  shoot(nvim, "panel")
  nvim:press("/tools<CR>")
  nvim:see("r refresh")
  shoot(nvim, "inspector")
  nvim:press("qi/theme light<CR>/btw is that banker's rounding?<CR>")
  nvim:call("nvim_command", "set background=light")
  nvim:see("digit.")
  nvim:see_no("● btw")
  shoot(nvim, "btw")
end

local world = World.new()
vim.fn.mkdir(arg[1], "p")
local ok, failure = pcall(scenes, world, function(nvim, name)
  picture(world, nvim, ("%s/neovim-%s.png"):format(arg[1], name))
end)
world:close()
assert(ok, failure)
