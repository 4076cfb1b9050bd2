-- What the server asks of the user's buffers: edits, saves and other servers' diagnostics.
-- None of it may prompt or print, because the user may be typing.
local M = {}

-- How long the other language servers get to look at an edit, and how long a lull ends their report.
local DIAGNOSTICS_WAIT_MS, DIAGNOSTICS_LULL_MS = 1500, 100

local unchecked = {} ---@type table<integer, true> Buffers that we edited after their last diagnostics.

---The loaded buffer of a file.
---@param path string
---@return integer?
function M.find(path)
  local wanted = vim.uv.fs_realpath(path) or vim.fs.normalize(path)
  return vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):find(function(buf)
    local name = vim.api.nvim_buf_get_name(buf)
    return name ~= "" and (vim.uv.fs_realpath(name) or vim.fs.normalize(name)) == wanted
  end)
end

---@param buf integer
local function reload(buf)
  -- In any other case :checktime would ask the user what to do.
  local autoread = vim.api.nvim_buf_call(buf, function()
    return vim.o.autoread
  end)
  if autoread and not vim.bo[buf].modified and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf)) then
    vim.cmd.checktime({ tostring(buf), mods = { silent = true } })
  end
end

---Rereads the unmodified buffers whose files a command has changed.
function M.reload()
  for _, client in ipairs(vim.lsp.get_clients({ name = "radian" })) do
    vim.iter(vim.tbl_keys(client.attached_buffers)):each(reload)
  end
end

---Neovim's own handler drops a stale edit yet reports success, and does not check version 0 at all.
---@param params lsp.ApplyWorkspaceEditParams
---@param context lsp.HandlerContext
---@return lsp.ApplyWorkspaceEditResult
local function apply_edit(_, params, context)
  for _, change in ipairs(params.edit.documentChanges or {}) do
    local document = change.textDocument
    local buf = document and M.find(vim.uri_to_fname(document.uri))
    if buf then
      reload(buf)
      if type(document.version) == "number" and document.version ~= vim.lsp.util.buf_versions[buf] then
        return { applied = false, failureReason = "the buffer has changed" }
      elseif not vim.bo[buf].modifiable then
        return { applied = false, failureReason = "the buffer is not modifiable" }
      end
      unchecked[buf] = true
      -- Setting 'undolevels' closes the undo block, so that `u` takes back this edit alone.
      vim.bo[buf].undolevels = vim.bo[buf].undolevels
    end
  end
  vim.lsp.util.apply_workspace_edit(params.edit, assert(vim.lsp.get_client_by_id(context.client_id)).offset_encoding)
  return { applied = true }
end

---@param params { uri: string, version: integer }
---@return true|vim.NIL
local function save(_, params)
  local buf = M.find(vim.uri_to_fname(params.uri))
  if not buf or vim.lsp.util.buf_versions[buf] ~= params.version or vim.bo[buf].readonly then
    return vim.NIL
  end
  -- A formatter on BufWritePre would change the text under the agent, and under a user who is typing.
  local ignored, fixes_end = vim.o.eventignore, vim.bo[buf].fixendofline
  vim.bo[buf].fixendofline = false
  vim.opt.eventignore:append("BufWritePre")
  local saved = pcall(vim.api.nvim_buf_call, buf, function()
    vim.cmd("silent lockmarks update ++p")
  end)
  vim.o.eventignore, vim.bo[buf].fixendofline = ignored, fixes_end
  return saved or vim.NIL
end

---Suspends the running request until the buffer's diagnostics have changed and settled, or time is up.
---@param buf integer
local function await_diagnostics(buf)
  local request, timer = coroutine.running(), assert(vim.uv.new_timer())
  local deadline = vim.uv.now() + DIAGNOSTICS_WAIT_MS
  local wake = vim.schedule_wrap(function()
    coroutine.resume(request)
  end)
  timer:start(DIAGNOSTICS_WAIT_MS, 0, wake)
  local watch = vim.api.nvim_create_autocmd("DiagnosticChanged", {
    buffer = buf,
    callback = function()
      if timer:is_active() then
        timer:start(math.max(0, math.min(DIAGNOSTICS_LULL_MS, deadline - vim.uv.now())), 0, wake)
      end
    end,
  })
  coroutine.yield()
  timer:close()
  pcall(vim.api.nvim_del_autocmd, watch)
end

---@param buf integer
---@param row integer
---@param byte integer
---@return lsp.Position
local function position(buf, row, byte)
  local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
  return { line = row, character = vim.str_utfindex(line, "utf-16", math.min(byte, #line), false) }
end

---@param params { uri: string }
---@return lsp.Diagnostic[]|vim.NIL
local function diagnostics(_, params)
  local buf = M.find(vim.uri_to_fname(params.uri))
  if buf and unchecked[buf] and #vim.lsp.get_clients({ bufnr = buf }) > 1 then
    await_diagnostics(buf)
  end
  if not buf or not vim.api.nvim_buf_is_loaded(buf) then
    return vim.NIL
  end
  unchecked[buf] = nil
  return vim.tbl_map(function(found)
    return {
      range = { start = position(buf, found.lnum, found.col), ["end"] = position(buf, found.end_lnum, found.end_col) },
      severity = found.severity,
      source = found.source,
      message = found.message,
    }
  end, vim.diagnostic.get(buf))
end

---@type table<string, lsp.Handler>
M.handlers = { ["workspace/applyEdit"] = apply_edit, ["radian/save"] = save, ["radian/diagnostics"] = diagnostics }

vim.api.nvim_create_autocmd("DiagnosticChanged", {
  group = vim.api.nvim_create_augroup("radian.documents", {}),
  callback = function(event)
    unchecked[event.buf] = nil
  end,
})

return M
