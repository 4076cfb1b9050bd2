-- The :Radian command and its completion.
local folders = require("radian.folders")
local input = require("radian.input")
local panel = require("radian.panel")

local M = {}

local COMPLETION_WAIT_MS = 3000

---@param first integer
---@param last integer
---@return radian.Attachment
local function selection(first, last)
  local text = table.concat(vim.api.nvim_buf_get_lines(0, first - 1, last, true), "\n")
  if vim.bo.buftype ~= "" or vim.api.nvim_buf_get_name(0) == "" then
    return { text = text }
  end
  return { uri = vim.uri_from_bufnr(0), startLine = first, endLine = last, text = text }
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local attachment = command.range > 0 and selection(command.line1, command.line2) or nil
  -- Lines from a library's source are meant for the conversation on show, not for a new one there.
  local session = attachment and panel.window("composer") and panel.session or folders.session()
  if command.args ~= "" then
    panel.show(session)
    return input.send(session, command.args, { attachment })
  end
  if attachment then
    session.composer:attach(attachment)
  end
  panel.focus(session)
end

---@param word string The word before the cursor, which is what Vim replaces.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(word, line)
  local text = line:match("Rad%a*%s+(.*)$") or ""
  local words ---@type string[]?
  folders.session():complete(text, function(start, items)
    words = vim.tbl_map(function(item)
      return vim.trim((text:sub(1, start) .. item.insert):sub(#text - #word + 1))
    end, items)
  end)
  vim.wait(COMPLETION_WAIT_MS, function()
    return words ~= nil
  end, 5)
  return words or {}
end

return M
