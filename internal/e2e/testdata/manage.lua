-- A user with no plugin opens /memory manage, and edits and saves it twice.
local patience, messages = 60000, {}

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(patience, holds), "gave up waiting for " .. what .. ": " .. vim.inspect(messages))
end

---@type lsp.Handler
local function on_message(_, params)
  messages[#messages + 1] = params.message
end

local id = assert(vim.lsp.start({
  cmd = { "radian-lsp" },
  root_dir = vim.fn.getcwd(),
  handlers = { ["window/showMessage"] = on_message },
}, { attach = false }))
local client = assert(vim.lsp.get_client_by_id(id))
await("initialize", function()
  return client.initialized == true
end)

local command = { command = "radian.memory", arguments = { "manage" } }
vim.cmd.edit(assert(client:request_sync("workspace/executeCommand", command, patience)).result.data.document)
vim.lsp.buf_attach_client(0, id)

---@param outcome string
---@param heading string what the server then writes in the buffer
local function save(outcome, heading)
  vim.cmd("silent write")
  await(outcome, function()
    return table.concat(messages):find(outcome, 1, true) ~= nil and vim.fn.search(heading, "nw") > 0
  end)
end

vim.cmd("%s/Fridays/Mondays/")
vim.fn.append(vim.fn.line("$"), { "", "## lesson", "First try" })
save("1 added, 1 edited", "## lesson <!-- m_.* revision 1")
vim.cmd("%s/Mondays/Tuesdays/ | %s/First/Second/")
save("0 added, 2 edited", "## lesson <!-- m_.* revision 2")
client:stop()
