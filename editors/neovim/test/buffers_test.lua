local T = {}

local function call(name, args)
  return { calls = { { name = name, args = args } } }
end

local read = call("read", { path = "a.txt" })
local lines = "vim.fn.getbufline('a.txt', 1, '$')"

local function edit(old, new)
  return call("edit", { path = "a.txt", old_string = old, new_string = new })
end

T["hunks show in the buffer, to keep or revert one by one"] = function(world)
  world:write("a.txt", "one\n2\n3\n4\n5\n6\n7\n8\nnine\nlast\n")
  world:script(read, edit("one", "ONE"), edit("nine", "NINE"), { say = "Both done." })
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press(":Radian go<CR>")
  nvim:see("Both done.")
  nvim:lua("require('radian').toggle()")
  nvim:see("nine\n▎ NINE")
  nvim:see("one\n▎ ONE")
  assert(nvim:look("NINE").background == nvim:get("vim.api.nvim_get_hl(0, { name = 'DiffAdd' }).bg"), "not marked")
  nvim:press("4G<Plug>(radian-hunk-next)<Plug>(radian-hunk-revert)")
  nvim:see_no("NINE")
  nvim:press(":RadianHunk previous<CR>:RadianHunk keep<CR>")
  nvim:see_no("▎")
  assert(world:read("a.txt") == "ONE\n2\n3\n4\n5\n6\n7\n8\nnine\nlast\n", world:read("a.txt"))
end

T["a hunk that is undone and redone is up for review again"] = function(world)
  world:write("a.txt", "one\n")
  world:script(read, edit("one", "ONE"), { say = "Done." })
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press(":Radian go<CR>")
  nvim:see("Done.")
  nvim:see("▎ ONE")
  nvim:press("u")
  nvim:see_no("▎")
  nvim:press("<C-r>")
  nvim:see("▎ ONE")
end

T["hunks appear in a file that is opened later, and /diff lists them"] = function(world)
  world:write("a.txt", "keep\ngone\n")
  world:script(read, edit("gone\n", ""), { say = "Removed." })
  local nvim = world:nvim()
  nvim:press(":Radian go<CR>")
  nvim:see("Removed.")
  nvim:press(":Radian /diff<CR>")
  nvim:see("▾ a.txt  +0 -1")
  nvim:press("<Plug>(radian-toggle)<Plug>(radian-hunk-next)")
  nvim:see(":RadianHunk keep|revert\n  gone")
  nvim:press(":RadianHunk revert<CR>")
  nvim:expect(lines, { "keep", "gone" })
end

T["L06: an edit to a clean buffer is saved, unformatted, and `u` takes it back"] = function(world)
  world:write("a.txt", "😀 old\n")
  world:script(read, edit("old", "new"), { say = "Edited." })
  local nvim = world:nvim({
    file = "a.txt",
    init = "vim.cmd('autocmd BufWritePre * normal! Aformatted'); vim.cmd('autocmd BufWritePost * let g:written = 1')",
  })
  nvim:press(":Radian go<CR>")
  nvim:see("Edited.")
  assert(world:read("a.txt") == "😀 new\n", world:read("a.txt"))
  nvim:expect("{ vim.bo.modified, vim.g.written }", { false, 1 })
  nvim:press("u")
  nvim:expect(lines, { "😀 old" })
end

T["L05: an edit lands in an unsaved buffer while the user types, and nothing is lost or saved"] = function(world)
  world:write("a.txt", "old\n\n\n")
  world:script(
    read,
    vim.tbl_extend("error", edit("old", "new\nnewer"), { say = "Editing", hold = "a" }),
    { say = "Edited." }
  )
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press("GAunsaved<Esc>:Radian go<CR>A ")
  nvim:see("Editing")
  world:assert_sent("unsaved")
  world:release("a")
  local typed = ""
  nvim:wait("the turn to end", function()
    typed = typed .. #typed % 10
    nvim:press(typed:sub(-1))
    return nvim:shows("Edited.")
  end)
  nvim:expect(lines, { "new", "newer", "", "unsaved " .. typed })
  assert(world:read("a.txt") == "old\n\n\n", "the user's unsaved text was saved")
end

T["E01, E02: an edit through a buffer changes no other byte"] = function(world)
  world:write("a.txt", "\239\187\191old\r\nlast")
  world:script(read, edit("old", "new\nnewer"), edit("last", "end"), { say = "Edited." })
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press(":Radian go<CR>")
  nvim:see("Edited.")
  assert(world:read("a.txt") == "\239\187\191new\r\nnewer\r\nend", vim.inspect((world:read("a.txt"))))
end

T["an edit or a save for an outdated version is refused"] = function(world)
  world:write("a.txt", "old\n")
  local nvim = world:panel({ file = "a.txt" })
  nvim:press("<Esc><C-w>hityped <Esc>")
  nvim:expect(lines, { "typed old" })
  local replies = nvim:lua([[
    local client = vim.lsp.get_clients()[1]
    local document, at = { uri = vim.uri_from_bufnr(0), version = 0 }, { line = 0, character = 0 }
    local change = { textDocument = document, edits = { { range = { start = at, ["end"] = at }, newText = "x" } } }
    local reply = client.handlers["workspace/applyEdit"](nil, { edit = { documentChanges = { change } } }, { client_id = client.id })
    return { reply.applied, client.handlers["radian/save"](nil, document) == true }
  ]])
  assert(vim.deep_equal(replies, { false, false }) and world:read("a.txt") == "old\n", vim.inspect(replies))
  nvim:expect(lines, { "typed old" })
end

T["a buffer is reread after a command changes its file"] = function(world)
  world:write("a.txt", "old\n")
  local nvim = world:nvim({ file = "a.txt" })
  nvim:press(":Radian !echo rewritten > a.txt<CR>")
  nvim:expect(lines, { "rewritten" })
end

-- A language server that runs inside Neovim, and takes a while to object to the word "bad".
local linter = [[
vim.api.nvim_create_autocmd("BufReadPost", { callback = function(event)
  vim.lsp.start({ name = "linter", cmd = function(dispatchers)
    local function check()
      local column = vim.fn.getbufline(event.buf, 1)[1]:find("bad")
      local at = { line = 0, character = (column or 1) - 1 }
      dispatchers.notification("textDocument/publishDiagnostics", {
        uri = vim.uri_from_bufnr(event.buf),
        diagnostics = { column and { range = { start = at, ["end"] = at }, severity = 1, message = "a forbidden word" } },
      })
    end
    return {
      request = function(_, _, reply) reply(nil, { capabilities = { textDocumentSync = 1 } }) return true, 1 end,
      notify = function(method) if method == "textDocument/didChange" then vim.defer_fn(check, 50) end return true end,
      is_closing = function() return false end,
      terminate = function() end,
    }
  end })
end })
]]

T["another server's new errors go back to the model"] = function(world)
  world:write("a.txt", "good\n")
  world:script(read, edit("good", "bad"), { say = "Oops." })
  local nvim = world:nvim({ file = "a.txt", init = linter })
  nvim:press(":Radian go<CR>")
  nvim:see("Oops.")
  world:assert_sent("a forbidden word")
  nvim:expect("#vim.lsp.get_clients({ bufnr = 0 })", 2)
end

T["R rewinds to the message at the cursor"] = function(world)
  world:write("a.txt", "old\n")
  world:script({ say = "Hello." }, read, edit("old", "new"), { say = "Edited." })
  local nvim = world:panel({ file = "a.txt" })
  nvim:press("first<CR>")
  nvim:see("Hello.")
  nvim:see_no("working")
  nvim:press("second<CR>")
  nvim:see("Edited.")
  nvim:see_no("working")
  nvim:press("<Esc><C-w>k[[Rboth<CR>")
  nvim:see_no("Edited.")
  nvim:see("Hello.")
  nvim:expect(lines, { "old" })
end

return T
