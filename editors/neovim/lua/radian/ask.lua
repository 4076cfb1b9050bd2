-- The server's questions, shown one at a time above the composer. The cursor is never taken from
-- someone who might be typing: a stray `y` must not approve a command.
local blocks = require("radian.blocks")
local panel = require("radian.panel")
local typeahead = require("radian.typeahead")
local view = require("radian.view")

local M = {}

---@class radian.Question
---@field ask radian.Ask
---@field requests thread[] Those that wait for the answer: a reopened session asks again.
---@field ticked table<string, boolean>
---@field first_option? integer The line of the first option.
---@field login? radian.Login The command that asks it, if that leads to a secret.

---@alias radian.Login { done: boolean }

local queue = {} ---@type radian.Question[]
local buf ---@type integer?
local came_from ---@type integer? The window to go back to.
local hands_off = false -- No key has been typed since the last command or answer.
local awaited ---@type radian.Login? The login whose next question the keyboard is held for.

local letters = { allow = "y", yes = "y", deny = "n", no = "n", always = "a" }
local titles = { approval = "Approve", confirm = "Confirm", question = "Question", secret = "Secret" }

---Notes that the user has just sent a command or an answer, which a question may follow.
function M.expect()
  local namespace = vim.api.nvim_create_namespace("radian.ask")
  hands_off = true
  vim.on_key(function(_, typed)
    if typed ~= "" then
      hands_off = false
      vim.on_key(nil, namespace)
    end
  end, namespace)
end

---@param question radian.Question
---@param index integer
---@return string
local function key_of(question, index)
  local fixed = question.ask.kind == "approval" or question.ask.kind == "confirm"
  return fixed and letters[question.ask.options[index].id] or (index <= 9 and tostring(index) or " ")
end

---@param question radian.Question
---@return radian.Line[]
local function lines_of(question)
  local ask = question.ask
  local lines = blocks.text(ask.prompt, "")
  if ask.command then
    vim.list_extend(lines, blocks.text(ask.command, "  ", "RadianCode"))
  end
  if ask.diff then
    vim.list_extend(lines, blocks.diff(ask.diff))
  end
  table.insert(lines, {})
  question.first_option = #lines + 1
  for index, option in ipairs(ask.options) do
    local box = ask.multiple and (question.ticked[option.id] and "[x] " or "[ ] ") or ""
    table.insert(lines, {
      { key_of(question, index) .. "  ", "RadianAccent" },
      { box .. view.one_line(option.label) },
      { option.detail and "  " .. view.one_line(option.detail) or "", "RadianMuted" },
    })
  end
  local typed = ({ approval = "Deny, and say why", question = "Type an answer", secret = "Type it, hidden" })[ask.kind]
  lines[#lines + 1] = typed and { { "i  ", "RadianAccent" }, { typed, "RadianMuted" } }
  return lines
end

---@param question radian.Question
---@param win integer
---@param hidden integer
local function draw_bar(question, win, hidden)
  local hint = "Enter or :Radian to answer"
  if win == vim.api.nvim_get_current_win() then
    hint = question.ask.multiple and "Space ticks · Enter sends" or "q declines"
  elseif vim.api.nvim_get_current_win() ~= panel.window("composer") then
    hint = ":Radian to answer"
  end
  view.set(win, {
    cursorline = win == vim.api.nvim_get_current_win(),
    winbar = view.bar({
      { "  " .. (titles[question.ask.kind] or "Question"), "RadianWarning" },
      { question.ask.session ~= panel.session.id and " for another session" or "", "RadianWarning" },
      { #queue > 1 and (" 1/%d"):format(#queue) or "" },
      { hidden > 0 and "  ↓ more below" or "", "RadianWarning" },
      { "  " .. hint },
    }) .. "%<",
  })
end

---Takes a question off the queue, and resumes its requests with the answer or the error.
---@param question radian.Question
---@param answer? radian.Answer|vim.NIL
---@param err? lsp.ResponseError
local function settle(question, answer, err)
  local index = vim.iter(ipairs(queue)):find(function(_, queued)
    return queued == question
  end)
  if not index then
    return
  end
  table.remove(queue, index)
  -- The next question is not given the cursor either, or one key too many would answer it unread.
  if index == 1 and vim.api.nvim_get_current_win() == panel.window("question") then
    local back = came_from and vim.api.nvim_win_is_valid(came_from) and came_from or panel.window("composer")
    vim.api.nvim_set_current_win(back or 0)
    if back == panel.window("composer") then
      vim.cmd("startinsert!")
    end
  end
  M.draw()
  if answer then
    M.expect()
  end
  for _, request in ipairs(question.requests) do
    coroutine.resume(request, answer, err)
  end
  if answer and question.login and question.ask.kind ~= "secret" then
    M.hold(question.login)
  end
end

---@param question radian.Question
---@return string[]
local function ticked(question)
  local ids = vim.tbl_map(function(option)
    return option.id
  end, question.ask.options)
  return vim.tbl_filter(function(id)
    return question.ticked[id] == true
  end, ids)
end

---@param question radian.Question
local function type_answer(question)
  local kind = question.ask.kind
  ---@param text? string
  local function answer(text)
    if text and text ~= "" then
      settle(question, { selected = kind == "approval" and { "deny" } or ticked(question), text = text })
    end
  end
  vim.cmd.redraw()
  if kind == "secret" then
    local typed, text = pcall(vim.fn.inputsecret, "Secret: ")
    vim.api.nvim_echo({}, false, {})
    answer(typed and text or nil)
  elseif kind ~= "confirm" then
    vim.ui.input({ prompt = kind == "approval" and "Note to the model: " or "Answer: " }, answer)
  end
end

---@param question radian.Question
---@param index integer
local function choose(question, index)
  local option = question.ask.options[index]
  if option and question.ask.multiple then
    question.ticked[option.id] = not question.ticked[option.id]
    M.draw()
  elseif option then
    settle(question, { selected = { option.id } })
  elseif index == #question.ask.options + 1 then
    type_answer(question)
  end
end

---@return integer
local function new_buffer()
  local new = view.buffer("radian://question")
  local map = view.mapper(new)
  ---@param keys string|string[]
  ---@param desc string
  ---@param action fun(question: radian.Question, at_cursor: integer)
  local function on(keys, desc, action)
    map(keys, desc, function()
      if queue[1] then
        action(queue[1], vim.fn.line(".") - queue[1].first_option + 1)
      end
    end)
  end
  for key in ("yna123456789"):gmatch(".") do
    on(key, "Choose this option", function(question)
      for index in ipairs(question.ask.options) do
        if key_of(question, index) == key then
          choose(question, index)
        end
      end
    end)
  end
  on("<Space>", "Choose the option under the cursor", choose)
  on("<CR>", "Answer", function(question, at_cursor)
    if #ticked(question) > 0 then
      settle(question, { selected = ticked(question) })
    else
      choose(question, at_cursor)
    end
  end)
  on({ "i", "<Plug>(radian-answer)" }, "Type an answer", type_answer)
  on({ "q", "<C-c>" }, "Decline", function(question)
    settle(question, vim.NIL)
  end)
  -- A command is cheap to send again. A habitual Esc must not deny the model's call or skip its question.
  on("<Esc>", "Cancel a confirmation", function(question)
    if question.ask.kind == "confirm" and not question.ask.item then
      settle(question, vim.NIL)
    end
  end)
  vim.bo[new].filetype = "radian_question"
  return new
end

---Shows the first question in the queue, if the panel is open.
function M.draw()
  local question = queue[1]
  if question and not (buf and vim.api.nvim_buf_is_loaded(buf)) then
    buf = new_buffer()
  end
  local win = panel.set_question(question and buf)
  if win and buf then
    local cursor = vim.api.nvim_win_get_cursor(win)
    local lines = lines_of(question)
    view.write(buf, 0, -1, lines)
    vim.api.nvim_win_set_cursor(win, { win == vim.api.nvim_get_current_win() and math.min(cursor[1], #lines) or 1, 0 })
    draw_bar(question, win, 0)
    draw_bar(question, win, view.fit(win, 1, math.floor(vim.o.lines / 2)))
  end
end

---Moves the cursor to the question.
---@return boolean waits Whether there is one.
function M.focus()
  M.draw()
  local question, win = queue[1], panel.window("question")
  if not question or not win then
    return false
  end
  came_from = vim.api.nvim_get_current_win()
  vim.cmd.stopinsert()
  vim.api.nvim_set_current_win(win)
  M.draw()
  -- A command or a diff too long for the window is read from its start.
  if vim.fn.line("w$") == vim.fn.line("$") then
    vim.api.nvim_win_set_cursor(win, { math.min(question.first_option, vim.fn.line("$")), 0 })
  end
  if #question.ask.options == 0 then
    -- As a key, the prompt opens ahead of any that the user has typed already.
    vim.api.nvim_feedkeys(vim.keycode("<Plug>(radian-answer)"), "in", false)
  end
  return true
end

---Waits for a login's next question and goes to it. What is typed meanwhile may be the secret, so it
---reaches the hidden prompt or nothing.
---@param login radian.Login
function M.hold(login)
  local function asked()
    return queue[1] ~= nil and queue[1].login == login
  end
  awaited = login
  typeahead.hold(function()
    return login.done or asked()
  end)
  awaited = nil
  if not (asked() and queue[1].ask.kind == "secret") then
    typeahead.drop()
  end
  if asked() then
    M.focus()
  end
end

---@param session string
---@param id string
---@return radian.Question?
local function find(session, id)
  return vim.iter(queue):find(function(question)
    return question.ask.session == session and question.ask.id == id
  end)
end

---Whether the user is waiting for this very question, and might otherwise type a key into a file.
---@param ask radian.Ask
---@return boolean
local function is_expected(ask)
  local at_rest = vim.fn.mode(true) == "n" or vim.api.nvim_get_current_win() == panel.window("composer")
  return hands_off and at_rest and not ask.item and ask.kind ~= "approval" and panel.session.commands > 0
end

---Handles radian/ask: suspends the request until the user answers.
---@param ask radian.Ask
---@return radian.Answer|vim.NIL|nil
---@return lsp.ResponseError?
function M.await(ask)
  local question = find(ask.session, ask.id)
  if question then
    table.insert(question.requests, (coroutine.running()))
    return coroutine.yield()
  end
  local login = not ask.item and ask.kind ~= "approval" and awaited or nil
  question = { ask = ask, requests = { (coroutine.running()) }, ticked = {}, login = login }
  table.insert(queue, login and 1 or #queue + 1, question)
  M.draw()
  if not login and #queue == 1 and panel.window("question") and is_expected(ask) then
    M.focus()
  elseif not panel.window("question") then
    vim.notify("Radian has a question; :Radian shows it", vim.log.levels.WARN)
  end
  return coroutine.yield()
end

---Drops a question that no longer needs an answer.
---@param session string
---@param id string
function M.withdraw(session, id)
  local question = find(session, id)
  if question then
    settle(question, nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.RequestCancelled))
  end
end

---Drops the questions of a server that has gone.
function M.forget()
  while queue[1] do
    queue[1].requests = {}
    settle(queue[1])
  end
end

vim.api.nvim_create_autocmd("WinEnter", {
  desc = "The hint says how to answer from where the cursor is",
  group = vim.api.nvim_create_augroup("radian.ask", {}),
  callback = function()
    if queue[1] and panel.window("question") then
      vim.schedule(M.draw)
    end
  end,
})

return M
