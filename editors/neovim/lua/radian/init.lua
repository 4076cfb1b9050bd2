-- The plugin's public functions; see :help radian-api. The plugin sends lines to radian-lsp and draws
-- what comes back. It knows no command, tool or model. Requiring this module loads nothing else.
local M = {}

---Sets options. Optional: the same table can be put in `vim.g.radian`.
---@param options? radian.Options
function M.setup(options)
  vim.g.radian = options
end

---Opens the panel and goes to the composer, or to the question that waits.
function M.open()
  require("radian.panel").focus(require("radian.folders").session())
end

---Closes the panel if it is open, and opens it otherwise.
function M.toggle()
  local panel = require("radian.panel")
  if panel.window("composer") then
    panel.close()
  else
    M.open()
  end
end

---Sends a message, a `/command` or a `!shell` line. The cursor stays where it is.
---@param line string
---@param attachments? radian.Attachment[]
function M.send(line, attachments)
  local session = require("radian.folders").session()
  require("radian.panel").show(session)
  require("radian.input").send(session, line, attachments)
end

---Stops what runs: a side question, a shell line, a compaction, or else the turn.
function M.cancel()
  local session = require("radian.panel").session
  if session then
    require("radian.input").cancel(session)
  end
end

---Acts on the agent's change under the cursor, or moves to another.
---@param action "keep"|"revert"|"next"|"previous"|string
function M.hunk(action)
  require("radian.hunks").act(action)
end

---Text for 'statusline'. It is empty, and loads nothing, until the plugin has been used.
---@return string
function M.status()
  local session = package.loaded["radian.panel"] and require("radian.panel").session
  return session and require("radian.status").line(session.state) or ""
end

return M
