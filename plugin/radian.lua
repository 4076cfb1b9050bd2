-- Plugin managers put this repository's root on 'runtimepath'; the plugin is in editors/neovim.
local plugin = vim.fn.expand("<sfile>:p:h:h") .. "/editors/neovim"
vim.opt.runtimepath:append(plugin)
dofile(plugin .. "/plugin/radian.lua")
