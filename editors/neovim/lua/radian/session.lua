-- The editor's copy of one session: its transcript, composer and state, kept in step with the server.
local Composer = require("radian.composer")
local Transcript = require("radian.transcript")
local highlights = require("radian.highlights")
local server = require("radian.server")

local DRAFT_DELAY_MS = 300

---@alias radian.OnEvent fun(session: radian.Session, name: string, params: table)

---@class radian.Session
---@field folder string
---@field id? string
---@field state? radian.State Absent until the session is open, and while the server is down.
---@field commands integer How many of the user's commands await their result.
---@field unanswered { conclude?: fun() }[] The messages that await their answer or a later one's, oldest first.
---@field transcript radian.Transcript
---@field composer radian.Composer
---@field private on_event radian.OnEvent
---@field private timer uv.uv_timer_t Delays saving the draft.
---@field private seq integer
---@field private older? string The cursor of the page of history before the first item shown.
---@field private opening? { events: { name: string, params: table }[], waiting: fun(err: radian.Error?)[] }
---@field private lost? string Why the session has to be opened again.
---@field private draft string What the server holds of the composer's text.
local Session = {}
Session.__index = Session

---@param folder string
---@param on_event radian.OnEvent
---@return radian.Session
function Session.new(folder, on_event)
  local self = setmetatable({ folder = folder, on_event = on_event, commands = 0, seq = 0, draft = "" }, Session)
  self.timer, self.unanswered = assert(vim.uv.new_timer()), {}
  return self
end

---Gives the session new, empty buffers, which `open` fills.
function Session:create_buffers()
  local save_draft = vim.schedule_wrap(function()
    self:save_draft()
  end)
  self.transcript = Transcript.new("transcript", self.folder)
  self.composer = Composer.new(self.folder, function()
    self.timer:start(DRAFT_DELAY_MS, 0, save_draft)
  end)
end

---Adds the fields that name this session to a request's parameters.
---@param params? table
---@return table
function Session:target(params)
  return vim.tbl_extend("keep", params or {}, { session = self.id, folder = vim.uri_from_fname(self.folder) })
end

---@private
---@param opened radian.Opened
function Session:adopt(opened)
  local left = self.id ~= opened.session and self.state
  -- Closing a session frees it for other windows, but would also stop whatever it still runs.
  if left and left.status == "idle" and left.jobs == 0 and not left.side and not left.goal then
    server.request("radian/close", self:target())
  end
  -- The composer is newer than the draft that it saved, but the server may have put unsent messages above that.
  local draft, saved = opened.draft, self.id == opened.session and vim.trim(self.draft) or ""
  local trimmed = vim.trim(draft)
  if saved ~= "" and vim.endswith(trimmed, saved) then
    draft = vim.trim(trimmed:sub(1, -#saved - 1))
  end
  self.id, self.seq, self.older, self.draft = opened.session, opened.seq, opened.older, ""
  highlights.apply(opened.theme)
  self.transcript:reset(opened.items)
  if self.lost then
    self.transcript:notice(self.lost, "error")
    self.lost = nil
  end
  self.composer:remember(opened.inputs)
  if not self.composer:text():find(draft, 1, true) then
    self.composer:prepend(draft)
  end
  self:apply("state", { session = self.id, state = opened.state })
  -- Opening took the draft off the server.
  self:save_draft()
end

---Shows the session with this id, or else the folder's current one.
---@param id? string
---@param done? fun(err: radian.Error?)
function Session:open(id, done)
  local opening = { events = {}, waiting = self.opening and self.opening.waiting or {} }
  opening.waiting[#opening.waiting + 1] = done
  self.opening = opening
  local function finish(err, opened)
    if self.opening ~= opening then
      return
    elseif err and id and id == self.id and vim.tbl_get(err, "data", "code") == "not_found" then
      -- A session in which nothing was said does not outlive its server.
      return self:open()
    end
    self.opening = nil
    if err then
      self.transcript:notice(err.message, "error")
    else
      self:adopt(opened)
    end
    for _, event in ipairs(opening.events) do
      self:receive(event.name, event.params)
    end
    for _, callback in ipairs(opening.waiting) do
      callback(err)
    end
  end
  server.request("radian/open", { session = id, folder = vim.uri_from_fname(self.folder) }, finish)
end

---Calls back once the session is open, or has failed to open and said why.
---@param callback fun(err: radian.Error?)
function Session:when_open(callback)
  if self.opening then
    table.insert(self.opening.waiting, callback)
  elseif self.state then
    callback()
  else
    self:open(self.id, callback)
  end
end

---Notes that the server has gone.
---@param message string
function Session:lose(message)
  self.state, self.lost = nil, message
  self.transcript:notice(message, "error")
end

---Takes a notification, which may be for another session or already part of what `open` returned.
---@param name string
---@param params { session: string, seq: integer }
function Session:receive(name, params)
  if self.opening then
    table.insert(self.opening.events, { name = name, params = params })
  elseif params.session == self.id and params.seq > self.seq then
    self:apply(name, params)
  end
end

---@private
---@param name string
---@param params table
function Session:apply(name, params)
  if name == "delta" then
    self.transcript:append(params.item, params.text)
  elseif name == "item" then
    self.transcript:put(params.item)
  elseif name == "returned" then
    self.composer:prepend(params.text)
  elseif name == "state" and params.state.stale then
    return self:open(self.id)
  elseif name == "state" then
    self.state = params.state
    self.transcript:set_pending(params.state.pending or {})
  end
  self.on_event(self, name, params)
end

---Runs one of the server's commands on this session.
---@param command string
---@param params table
---@param reply radian.Reply
function Session:execute(command, params, reply)
  server.request("workspace/executeCommand", { command = command, arguments = { self:target(params) } }, reply)
end

---Asks what could stand at the end of `text`.
---@param text string
---@param reply fun(start: integer, items: { label: string, insert: string, detail?: string }[]) `start` counts bytes.
function Session:complete(text, reply)
  self:when_open(function(failed)
    if failed then
      return reply(#text, {})
    end
    ---@param completion radian.Completion
    server.request("radian/complete", self:target({ text = text }), function(err, completion)
      if err then
        return reply(#text, {})
      end
      reply(vim.str_byteindex(text, "utf-16", completion.start, false), completion.items)
    end)
  end)
end

---Puts the page of history before the first item on top of the transcript, if there is one.
function Session:load_older()
  local id, cursor = self.id, self.older
  if not cursor or not self.state then
    return
  end
  self.older = nil
  server.request("radian/history", self:target({ cursor = cursor }), function(err, page)
    if self.id ~= id or self.older then
      return
    elseif err then
      return self.transcript:notice(err.message, "error")
    end
    self.older = page.older
    self.transcript:prepend(page.items)
  end)
end

function Session:save_draft()
  local text = self.composer:text()
  if self.state and text ~= self.draft then
    self.draft = text
    server.request("radian/draft", self:target({ text = text }))
  end
end

return Session
