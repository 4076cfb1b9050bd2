-- Highlights Markdown with Neovim's own parsers, one message at a time. A parser on the whole
-- transcript would cost more with each message, and an unclosed fence would colour all that follows.
local M = {}

local namespace = vim.api.nvim_create_namespace("radian.markdown")

-- A block that is still growing is left plain past this size, and highlighted when it is complete.
local GROWING_LINES = 150

-- The captures that follow /theme. Emphasis has no colour, and code keeps the colour scheme's.
local groups = {
  ["markup.heading"] = "RadianTitle",
  ["markup.link"] = "RadianLink",
  ["markup.list"] = "RadianAccent",
  ["markup.quote"] = "RadianMuted",
  ["markup.raw"] = "RadianCode",
  ["markup.strong"] = "@markup.strong",
  ["markup.italic"] = "@markup.italic",
  ["markup.strikethrough"] = "@markup.strikethrough",
  ["punctuation.special"] = "RadianMuted",
}

---@param capture string
---@param lang string
---@return string?
local function group_of(capture, lang)
  if not vim.startswith(lang, "markdown") then
    return not vim.startswith(capture, "_") and not capture:match("spell$") and ("@%s.%s"):format(capture, lang) or nil
  end
  return capture ~= "markup.raw.block" and groups[capture:match("^%a+%.%a+")] or nil
end

---@param buf integer
---@param offset integer The buffer row of the text's first line.
---@param text string
---@param tree TSTree
---@param lang string
local function highlight(buf, offset, text, tree, lang)
  local query = vim.treesitter.query.get(lang, "highlights")
  if not query then
    return
  end
  for id, node in query:iter_captures(tree:root(), text) do
    local row, column, end_row, end_column = node:range()
    local group = group_of(query.captures[id], lang)
    -- Only delimiters are hidden: a link's address stays in sight.
    local hidden = node:type() == "code_span_delimiter" or node:type() == "emphasis_delimiter"
    if group or hidden then
      -- A mark that reached into the next row would be cleared with that row.
      if end_column == 0 and end_row > row then
        end_row, end_column = end_row - 1, #text
      end
      vim.api.nvim_buf_set_extmark(buf, namespace, offset + row, column, {
        end_row = offset + end_row,
        end_col = end_column,
        hl_group = group,
        conceal = hidden and "" or nil,
        priority = 100,
        strict = false,
      })
    end
  end
end

---Shades the code blocks under `node`, and finds where its last block starts.
---@param buf integer
---@param offset integer
---@param node TSNode
---@return integer row
local function shade(buf, offset, node)
  local last = 0
  for child in node:iter_children() do
    local row, _, end_row = child:range()
    if child:type() == "fenced_code_block" then
      local last_row = offset + math.max(row, end_row - 1)
      vim.api.nvim_buf_set_extmark(buf, namespace, last_row, 0, { line_hl_group = "RadianCodeBlock", strict = false })
      vim.api.nvim_buf_set_extmark(buf, namespace, offset + row, 0, {
        end_row = last_row,
        hl_group = "RadianCodeBlock",
        hl_eol = true,
        priority = 95,
        strict = false,
      })
    elseif child:type() == "fenced_code_block_delimiter" or child:type() == "info_string" then
      local _, column, _, end_column = child:range()
      local look = { end_col = end_column, hl_group = "RadianMuted", priority = 100, strict = false }
      vim.api.nvim_buf_set_extmark(buf, namespace, offset + row, column, look)
    end
    local inner = child:type() ~= "inline" and child:type() ~= "code_fence_content" and shade(buf, offset, child)
    last = child:type() == "section" and inner or row
  end
  return last
end

---Highlights the rows from `first` up to `last` (from 0).
---@param buf integer
---@param first integer
---@param last integer
---@param growing boolean Whether more text will follow.
---@return integer settled How many of the rows no further text can change.
function M.paint(buf, first, last, growing)
  if (growing and last - first > GROWING_LINES) or not vim.treesitter.language.add("markdown") then
    return 0
  end
  local text = table.concat(vim.api.nvim_buf_get_lines(buf, first, last, true), "\n") .. "\n"
  local parser = vim.treesitter.get_string_parser(text, "markdown")
  local root = assert(parser:parse(true))[1]:root()
  vim.api.nvim_buf_clear_namespace(buf, namespace, first, last)
  parser:for_each_tree(function(tree, language)
    highlight(buf, first, text, tree, language:lang())
  end)
  return shade(buf, first, root)
end

return M
