-- A user with no plugin, who types while the agent edits the same buffer.
-- The outcome goes to the file that $REPORT names.
local keys, typed = "the quick brown 世😀 fox ", {}
local edits, dropped = 0, 0

---@return string
local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n") .. "\n"
end

local function finish()
  local report = { text = text(), typed = table.concat(typed), dropped = dropped, cursor = vim.fn.line(".") }
  report.modified = vim.bo.modified
  vim.cmd("silent undo 0")
  report.undone = text()
  vim.fn.writefile({ vim.json.encode(report) }, vim.env.REPORT)
  vim.cmd("qall!")
end

local function type_on()
  if text():find("DONE") and #typed > 10 then
    vim.api.nvim_input("<Esc>")
    vim.api.nvim_create_autocmd("InsertLeave", { callback = vim.schedule_wrap(finish) })
    return
  end
  typed[#typed + 1] = vim.fn.strcharpart(keys, #typed % vim.fn.strchars(keys), 1)
  vim.api.nvim_input(typed[#typed])
  -- Neovim holds back a buffer's first didChange until the typist pauses.
  vim.defer_fn(type_on, #typed == 4 and 400 or 40)
end

---The first and third edits certainly race with the user: a line appears just before each is handled.
---@type lsp.Handler
local function apply_edit(...)
  edits = edits + 1
  if edits == 1 or edits == 3 then
    vim.api.nvim_buf_set_lines(0, 0, 0, true, { "mine" })
  end
  if edits == 1 then
    vim.api.nvim_input("3GA")
    type_on()
  end
  local before = text()
  local reply = vim.lsp.handlers["workspace/applyEdit"](...)
  dropped = dropped + (text() == before and 1 or 0)
  return reply
end

vim.lsp.start({
  name = "radian",
  cmd = { vim.env.RADIAN_LSP },
  root_dir = vim.fn.getcwd(),
  handlers = { ["workspace/applyEdit"] = apply_edit },
  on_attach = function(client)
    client:exec_cmd({ title = "ask", command = "radian.input", arguments = { { text = "edit it" } } })
  end,
})
