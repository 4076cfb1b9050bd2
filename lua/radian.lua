-- Lets an init.lua require("radian") before plugin/radian.lua has put editors/neovim on 'runtimepath'.
local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h") .. "/editors/neovim"
vim.opt.runtimepath:append(plugin)
return dofile(plugin .. "/lua/radian/init.lua")
