-- Keeps what is typed or pasted out of every buffer while an answer is awaited, as an Ex command that
-- takes a moment does.
local M = {}

local WAIT_MS = 60000

---Returns once `over` is true, or on CTRL-C. Keys and pastes wait to be read by whatever comes next.
---@param over fun(): boolean
function M.hold(over)
  local paste = vim.paste
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.paste = function(lines)
    vim.api.nvim_feedkeys(table.concat(lines), "nt", true)
    return true
  end
  vim.cmd.redraw()
  vim.wait(WAIT_MS, over, 5)
  vim.paste = paste
end

---Throws away the keys that wait.
function M.drop()
  repeat
    local key = vim.fn.getcharstr(0)
  until key == ""
end

return M
