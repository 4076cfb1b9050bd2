-- All that runs at start-up: two commands and the <Plug> mappings. Each loads the rest on first use.
if vim.g.loaded_radian then
  return
end
vim.g.loaded_radian = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("radian needs Neovim 0.11 or later", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Radian", function(command)
  require("radian.cmdline").run(command)
end, {
  desc = "Open the agent's panel, or send it a line",
  nargs = "*",
  range = true,
  complete = function(word, line, column)
    return require("radian.cmdline").complete(word, line:sub(1, column))
  end,
})

local hunk_actions = { "keep", "revert", "next", "previous" }

vim.api.nvim_create_user_command("RadianHunk", function(command)
  require("radian").hunk(command.args)
end, {
  desc = "Keep, revert or go to one of the agent's changes",
  nargs = 1,
  complete = function(word)
    return vim.tbl_filter(function(action)
      return vim.startswith(action, word)
    end, hunk_actions)
  end,
})

---@param mode string
---@param name string
---@param keys string
local function plug(mode, name, keys)
  vim.keymap.set(mode, "<Plug>(radian-" .. name .. ")", keys, { silent = true, desc = "Radian: " .. name })
end

for _, name in ipairs({ "open", "toggle", "cancel" }) do
  plug("n", name, "<Cmd>lua require('radian')." .. name .. "()<CR>")
end
plug("n", "attach", "<Cmd>%Radian<CR>")
plug("x", "attach", ":Radian<CR>")
for _, action in ipairs(hunk_actions) do
  plug("n", "hunk-" .. action, "<Cmd>RadianHunk " .. action .. "<CR>")
end
