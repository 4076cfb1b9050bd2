-- What the cursor points at in a transcript, and where it can go from there.
local M = {}

---The place that the cursor points at: a path in the text, or the file of a tool call or a diff.
---@param transcript radian.Transcript
---@return radian.Location?
function M.location(transcript)
  local row = vim.fn.foldclosed(".") > 0 and vim.fn.foldclosed(".") - 1 or vim.fn.line(".") - 1
  local entry = transcript:entry_at(row)
  local line = entry.block.lines[row - entry.row + 1]
  if not line or line.location then
    return line and line.location
  end
  local name = vim.fn.expand("<cfile>"):gsub("^@", ""):gsub("[.,]+$", "")
  local path = vim.fs.normalize(name, { expand_env = false })
  path = vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(transcript.folder, path)
  if vim.fn.filereadable(path) == 1 then
    return { path = path, line = tonumber(vim.fn.expand("<cWORD>"):match(vim.pesc(name) .. "[:#]L?(%d+)")) }
  end
end

---The nearest of the user's messages from a row, that row included.
---@param transcript radian.Transcript
---@param row integer
---@param step integer
---@return radian.Entry?
local function message_from(transcript, row, step)
  for index = transcript:entry_at(row).index, step > 0 and #transcript.entries or 1, step do
    local entry = transcript.entries[index]
    if entry.item and entry.item.kind == "user" and not entry.item.parent and (entry.row - row) * step >= 0 then
      return entry
    end
  end
end

---@param transcript radian.Transcript
---@param step -1|1
function M.go_to_message(transcript, step)
  local entry = message_from(transcript, vim.fn.line(".") - 1 + step, step)
  if entry then
    vim.cmd("normal! " .. entry.row + 1 .. "G")
  end
end

---The id of the user's message at or above the cursor.
---@param transcript radian.Transcript
---@return string?
function M.message_id(transcript)
  local entry = message_from(transcript, vim.fn.line(".") - 1, -1)
  return entry and entry.item.id
end

return M
