-- Which session a buffer belongs to, and which session a message from the server is for.
-- Each workspace folder shows one session at a time.
local Session = require("radian.session")
local ask = require("radian.ask")
local btw = require("radian.btw")
local documents = require("radian.documents")
local hunks = require("radian.hunks")
local keys = require("radian.keys")
local panel = require("radian.panel")
local server = require("radian.server")

local M = {}

local sessions = {} ---@type table<string, radian.Session> By folder.

---The current file's repository or the working directory, whichever is nearer to it.
---@return string
local function current_folder()
  local cwd, file = vim.fs.normalize(vim.fn.getcwd()), vim.api.nvim_buf_get_name(0)
  local repository = vim.bo.buftype == "" and file ~= "" and vim.fs.root(file, ".git")
  if not repository or (vim.fs.relpath(cwd, file) and not vim.fs.relpath(cwd, repository)) then
    return cwd
  end
  return vim.fs.normalize(repository)
end

---Makes a session's buffers and opens it, now and whenever the user deletes one of them.
---@param session radian.Session
local function furnish(session)
  session:create_buffers()
  keys.bind(session)
  session:open(session.id)
  local buffers = { session.transcript.buf, session.composer.buf }
  local group = vim.api.nvim_create_augroup("radian.buffers." .. buffers[1], {})
  local function on_unload()
    vim.api.nvim_del_augroup_by_id(group)
    local typed = session.composer:text()
    vim.schedule(function()
      if vim.v.exiting ~= vim.NIL then
        return
      elseif panel.session == session then
        panel.close()
      end
      for _, buf in ipairs(buffers) do
        pcall(vim.api.nvim_buf_delete, buf, { force = true })
      end
      furnish(session)
      session.composer:set(typed)
    end)
  end
  for _, buf in ipairs(buffers) do
    vim.api.nvim_create_autocmd("BufUnload", { group = group, buffer = buf, callback = on_unload })
  end
end

---The session for the current buffer, opened on first use.
---@return radian.Session
function M.session()
  if panel.session and vim.startswith(vim.bo.filetype, "radian") then
    return panel.session
  end
  local folder = current_folder()
  if not sessions[folder] then
    server.add_folder(folder)
    sessions[folder] = Session.new(folder, M.on_event)
    furnish(sessions[folder])
  end
  return sessions[folder]
end

---Draws the parts of an event that lie outside the session's own buffers.
---@param session radian.Session
---@param name string
---@param params table
function M.on_event(session, name, params)
  if name == "state" then
    hunks.follow(session)
    panel.refresh()
    vim.api.nvim_exec_autocmds("User", { pattern = "RadianState", modeline = false, data = params })
  elseif name == "btw" then
    btw.receive(session, params)
  elseif name == "item" and params.item.status ~= "running" and (params.item.tool or params.item.kind == "shell") then
    documents.reload()
  end
end

---@type table<string, lsp.Handler>
local handlers = {
  ["radian/ask"] = function(_, params)
    return ask.await(params)
  end,
  -- In the message area, a second line would stop the user at a "Press ENTER" prompt.
  ["window/showMessage"] = function(err, params, context)
    if not panel.window("transcript") then
      return vim.lsp.handlers["window/showMessage"](err, params, context)
    end
    panel.session.transcript:notice(
      params.message,
      params.type == vim.lsp.protocol.MessageType.Error and "error" or nil
    )
  end,
  ["radian/withdrawn"] = function(_, params)
    ask.withdraw(params.session, params.id)
  end,
}
for _, name in ipairs({ "item", "delta", "btw", "state", "returned" }) do
  handlers["radian/" .. name] = function(_, params)
    for _, session in pairs(sessions) do
      session:receive(name, params)
    end
  end
end

server.listener = {
  handlers = handlers,
  on_exit = function(message)
    ask.forget()
    for _, session in pairs(sessions) do
      session:lose(message)
    end
    panel.refresh()
    if not panel.window("transcript") then
      vim.notify(message, vim.log.levels.WARN)
    end
  end,
  on_restart = function()
    for _, session in pairs(sessions) do
      session:when_open(function() end)
    end
  end,
}

-- By VimLeavePre, vim.lsp has already shut the server down.
vim.api.nvim_create_autocmd("ExitPre", {
  group = vim.api.nvim_create_augroup("radian.folders", {}),
  callback = function()
    for _, session in pairs(sessions) do
      session:save_draft()
    end
  end,
})

return M
