-- The float in which the answer to a side question streams. It never takes the cursor.
local Transcript = require("radian.transcript")
local input = require("radian.input")
local panel = require("radian.panel")
local view = require("radian.view")

local M = {}

local namespace = vim.api.nvim_create_namespace("radian.btw")

local answer ---@type radian.Transcript?
local text = {} ---@type string[]
local shown ---@type { win: integer, session: radian.Session, running: boolean }?

---Closes the float, and stops the answer if it is still coming.
---@return boolean closed Whether it was open.
function M.close()
  local closing = shown
  if not closing then
    return false
  end
  shown = nil
  vim.on_key(nil, namespace)
  pcall(vim.api.nvim_win_close, closing.win, true)
  if closing.running then
    input.cancel(closing.session, "btw")
  end
  return true
end

---Closes the float unless its answer is still coming.
function M.dismiss()
  if shown and not shown.running then
    M.close()
  end
end

---@param session radian.Session
---@param buf integer
local function open(session, buf)
  local over = panel.window("transcript")
  local width = over and vim.api.nvim_win_get_width(over) or math.min(70, vim.o.columns)
  local win = view.float(buf, false, {
    relative = over and "win" or "editor",
    win = over,
    row = 0,
    col = over and 0 or vim.o.columns - width,
    width = math.max(1, width - 2),
    height = 1,
    title = " By the way ",
    footer = " Esc closes ",
    footer_pos = "right",
  })
  shown = { win = win, session = session, running = true }
  vim.api.nvim_create_autocmd("WinClosed", { pattern = tostring(win), once = true, callback = M.close })
  -- Watching for Esc, where a mapping would take it, leaves the key to do its usual work too.
  vim.on_key(function(_, typed)
    if typed == vim.keycode("<Esc>") and vim.api.nvim_get_mode().mode == "n" then
      vim.schedule(M.close)
    end
  end, namespace)
end

---@param session radian.Session
---@param piece { status: "running"|"done"|"error"|"cancelled", text: string, question?: string }
function M.receive(session, piece)
  if not answer or not vim.api.nvim_buf_is_loaded(answer.buf) then
    answer = Transcript.new("btw", session.folder)
    view.mapper(answer.buf)({ "q", "<C-c>" }, "Close", M.close)
    vim.bo[answer.buf].filetype = "radian_btw"
  end
  if piece.question then
    text = {}
    answer:reset({
      { id = "question", kind = "user", status = "done", text = piece.question },
      { id = "answer", kind = "assistant", status = "running", text = "" },
    })
    if not shown then
      open(session, answer.buf)
    end
  end
  if not shown then
    return
  end
  shown.running = piece.status == "running"
  table.insert(text, piece.status ~= "error" and piece.text or "")
  if shown.running then
    answer:append("answer", piece.text)
  else
    answer:put({ id = "answer", kind = "assistant", status = piece.status, text = table.concat(text) })
  end
  if piece.status == "error" then
    answer:notice(piece.text, "error")
  end
  if view.fit(shown.win, 1, math.floor(vim.o.lines * 0.6)) == 0 and shown.win ~= vim.api.nvim_get_current_win() then
    answer:follow()
  end
end

return M
