-- The one radian-lsp process: starts it through vim.lsp, attaches it to file buffers, and starts it
-- again if it dies. It knows nothing of sessions or windows; `M.listener` hears what happens.
local config = require("radian.config")
local documents = require("radian.documents")

local M = {}

---@alias radian.Reply fun(err: radian.Error?, result: any)

---@class radian.Listener
---@field handlers table<string, lsp.Handler> For the server's radian/* messages.
---@field on_exit fun(message: string)
---@field on_restart fun()
---@type radian.Listener
M.listener = nil

-- A server that dies this often in this time is left alone until the user next asks for it.
local MAX_DEATHS, DEATHS_WINDOW_MS = 3, 60000

local client ---@type vim.lsp.Client? Set once it has answered `initialize`.
local starting, has_run = false, false
local folders = {} ---@type string[]
local unsent = {} ---@type fun()[]
local unanswered = {} ---@type table<radian.Reply, true>
local deaths = {} ---@type integer[]

---@param buf integer
local function attach(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  local is_file = vim.bo[buf].buftype == "" and name ~= "" and not name:match("^%a[%w+.-]+://")
  if client and is_file and vim.api.nvim_buf_is_loaded(buf) then
    vim.lsp.buf_attach_client(buf, client.id)
  end
end

---@param path string
---@return lsp.WorkspaceFolder
local function workspace_folder(path)
  return { uri = vim.uri_from_fname(path), name = path }
end

---Tells the server of the folders that it has not heard of.
local function announce_folders()
  if not client then
    return
  end
  local known = vim.tbl_map(function(folder)
    return folder.name
  end, client.workspace_folders)
  for _, path in ipairs(folders) do
    if not vim.list_contains(known, path) then
      local added = workspace_folder(path)
      table.insert(client.workspace_folders, added)
      client:notify("workspace/didChangeWorkspaceFolders", { event = { added = { added }, removed = {} } })
    end
  end
end

---@param message string
local function fail_requests(message)
  local replies = vim.tbl_keys(unanswered)
  unanswered, unsent = {}, {}
  for _, reply in ipairs(replies) do
    reply({ message = message })
  end
end

---@param started vim.lsp.Client
local function on_init(started)
  client, starting = started, false
  announce_folders()
  vim.iter(vim.api.nvim_list_bufs()):each(attach)
  local waiting = unsent
  unsent = {}
  if has_run then
    M.listener.on_restart()
  end
  has_run = true
  for _, send in ipairs(waiting) do
    send()
  end
end

---Counts a death, and says whether there have been few enough to try again.
---@return boolean
local function may_restart()
  local now = vim.uv.now()
  deaths = vim.tbl_filter(function(time)
    return now - time < DEATHS_WINDOW_MS
  end, deaths)
  table.insert(deaths, now)
  return #deaths < MAX_DEATHS
end

local start

---@param code integer
---@param signal integer
local function on_exit(code, signal)
  client, starting = nil, false
  if vim.v.exiting ~= vim.NIL then
    return
  end
  local died = code ~= 0 or signal ~= 0
  local again = died and may_restart()
  local cause = signal ~= 0 and "signal " .. signal or "exit code " .. code
  fail_requests("radian-lsp stopped before it answered")
  if again then
    M.listener.on_exit(("radian-lsp died (%s) and was restarted."):format(cause))
    start()
  elseif died then
    M.listener.on_exit(
      ("radian-lsp keeps dying (%s); see :checkhealth radian. Send a line to try again."):format(cause)
    )
  else
    M.listener.on_exit("radian-lsp has stopped. Send a line to start it again.")
  end
end

---Runs the server, and tells vim.lsp that every exit was a clean one. Its own report of a death is long
---enough for a "Press ENTER" prompt, which would take a key and hold up the restart.
---@param cmd string[]
---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
local function spawn(cmd, dispatchers)
  local function exited(code, signal)
    dispatchers.on_exit(0, 0)
    vim.schedule_wrap(on_exit)(code, signal)
  end
  return vim.lsp.rpc.start(cmd, vim.tbl_extend("force", dispatchers, { on_exit = exited }))
end

function start()
  local options, problems = config.get()
  for _, problem in ipairs(problems) do
    vim.notify(problem, vim.log.levels.WARN)
  end
  starting = vim.fn.executable(options.cmd[1]) == 1
    and vim.lsp.start({
        name = "radian",
        cmd = function(dispatchers)
          return spawn(options.cmd, dispatchers)
        end,
        workspace_folders = vim.tbl_map(workspace_folder, folders),
        capabilities = { experimental = { radian = { version = 1 } } },
        settings = { radian = next(options.settings) and options.settings or vim.empty_dict() },
        handlers = vim.tbl_extend("error", documents.handlers, M.listener.handlers),
        -- The server confirms each of its edits by the didChange that follows, so a delay stalls the turn.
        flags = { debounce_text_changes = 0 },
        on_init = on_init,
      }, {
        attach = false,
        reuse_client = function()
          return false
        end,
      })
      ~= nil
  if not starting then
    fail_requests(("Cannot run %s. Put it on PATH or set `cmd`; see :help radian-install."):format(options.cmd[1]))
  end
end

---Makes a folder part of the workspace.
---@param path string
function M.add_folder(path)
  table.insert(folders, path)
  announce_folders()
end

---Sends a request, starting the server if need be. Requests go out in the order made, and `reply` is
---called exactly once, even if the server dies.
---@param method string
---@param params table
---@param reply? radian.Reply
function M.request(method, params, reply)
  ---@type radian.Reply
  local function finish(err, result)
    if reply then
      reply(err, result)
    end
  end
  local function send()
    assert(client, "sent before initialize"):request(method, params, function(err, result)
      if unanswered[finish] then
        unanswered[finish] = nil
        finish(err --[[@as radian.Error?]], result)
      end
    end)
  end
  unanswered[finish] = true
  if client then
    return send()
  end
  table.insert(unsent, send)
  if not starting then
    start()
  end
end

---@return vim.lsp.Client?
function M.client()
  return client
end

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
  group = vim.api.nvim_create_augroup("radian.server", {}),
  callback = function(event)
    attach(event.buf)
  end,
})

return M
