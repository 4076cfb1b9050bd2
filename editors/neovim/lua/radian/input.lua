-- Sends a line and draws its result. It acts on the result's fields, and knows one command by name: /login.
local ask = require("radian.ask")
local blocks = require("radian.blocks")
local highlights = require("radian.highlights")
local pages = require("radian.pages")
local panel = require("radian.panel")

local M = {}

---@param text string
local function copy(text)
  vim.fn.setreg('"', text)
  if vim.fn.has("clipboard") == 1 then
    vim.fn.setreg("+", text)
  else
    vim.notify("No clipboard tool (:help clipboard), so the text is in the unnamed register", vim.log.levels.WARN)
  end
end

---@param session radian.Session
---@param text string
local function compose(session, text)
  session.composer:prepend(text)
  panel.focus(session)
end

---@param session radian.Session
---@param result radian.Result
local function draw(session, result)
  local data = result.data or {}
  if data.context then
    session.transcript:show(blocks.context(data.context, result.text))
  elseif data.changes and #data.changes > 0 then
    for _, change in ipairs(data.changes) do
      session.transcript:show(blocks.change(change, session.folder))
    end
  elseif data.page and (#data.page.rows > 0 or data.page.tabs) then
    pages.show(data.page, function(action, done)
      if action.edit then
        compose(session, action.line)
      else
        M.send(session, action.line, nil, done)
      end
    end)
  elseif data.copy then
    local count = #vim.split(data.copy, "\n")
    session.transcript:notice(("Copied %d line%s."):format(count, count == 1 and "" or "s"))
  elseif result.text ~= "" then
    session.transcript:notice(result.text)
  end
  if data.theme then
    highlights.apply(data.theme)
  end
  if data.copy then
    copy(data.copy)
  end
  if data.compose then
    compose(session, data.compose)
  end
  if data.document then
    panel.edit({ path = data.document })
  end
end

---@param line string
---@return boolean
local function is_command(line)
  return line:match("^%s*(/+)") == "/"
end

---Returns what to call with a line's answer. Refused messages go back to the composer in the order
---typed, though a hook answers them in any. A mistyped command would only be in the way there.
---@param session radian.Session
---@param line string
---@param attachments? radian.Attachment[]
---@return fun(refused: boolean)
local function await_answer(session, line, attachments)
  local message = not is_command(line) and not line:match("^%s*!")
  local mine = {}
  local waiting = message and session.unanswered or {}
  table.insert(waiting, mine)
  return function(refused)
    function mine.conclude()
      if refused and message then
        session.composer:prepend(line)
      end
      for _, attachment in ipairs(refused and attachments or {}) do
        session.composer:attach(attachment)
      end
    end
    while #waiting > 0 and waiting[#waiting].conclude do
      table.remove(waiting).conclude()
    end
  end
end

---@param session radian.Session
---@param line string
---@param attachments? radian.Attachment[]
---@param done? fun() Called once the result is drawn.
function M.send(session, line, attachments, done)
  session.transcript:follow()
  ask.expect()
  local login, answered = { done = false }, await_answer(session, line, attachments)
  session:when_open(function(failed)
    if failed then
      login.done = true
      return answered(true)
    end
    local asked, commands = session.id, is_command(line) and 1 or 0
    session.commands = session.commands + commands
    ---@param result radian.Result
    session:execute("radian.input", { text = line, attachments = attachments }, function(err, result)
      session.commands, login.done = session.commands - commands, true
      answered(err ~= nil)
      if err then
        return session.transcript:notice(err.message, "error")
      end
      local function finish()
        draw(session, result)
        if done then
          done()
        end
      end
      if result.session == asked then
        finish()
      else
        session:open(result.session, finish)
      end
    end)
  end)
  if line:lower():match("^%s*/login%f[%s%z]") then
    ask.hold(login)
  end
end

---Sends what the composer holds.
---@param session radian.Session
function M.submit(session)
  local line, attachments = session.composer:take()
  session:save_draft()
  M.send(session, line, attachments)
end

---Stops one thing: what runs beside the turn, or else the turn, or else a held message or a waiting loop.
---@param session radian.Session
---@param what? string One of `state.side`, to stop that and nothing else.
---@return boolean running Whether there was anything to stop.
function M.cancel(session, what)
  local state = session.state or {}
  local driven = state.goal and (state.goal.status == "active" or state.goal.status == "waiting")
  local goes_on = driven or state.status == "running"
  local args = what or (state.side or {})[1] or (state.turn and "turn " .. state.turn) or (goes_on and "turn" or nil)
  if args then
    session:execute("radian.cancel", { args = args }, function(err)
      if err then
        session.transcript:notice(err.message, "error")
      end
    end)
  end
  return args ~= nil
end

return M
