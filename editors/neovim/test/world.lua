-- One test's surroundings: a scratch home and project, the scripted model, and Neovim with the plugin.
local Nvim = require("nvim")

local World = {}
World.__index = World

World.repository = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h")

local function program(variable)
  local path = vim.env[variable] or ""
  assert(vim.fn.executable(path) == 1, variable .. " must name a built program; run this through make")
  return vim.fn.fnamemodify(path, ":p")
end

function World.new()
  local root = assert(vim.uv.fs_realpath(assert(vim.uv.fs_mkdtemp(vim.uv.os_tmpdir() .. "/radian-XXXXXX"))))
  local self = setmetatable({ root = root, project = root .. "/shop", editors = {} }, World)
  self.server = root .. "/bin/radian-lsp"
  self.env = { HOME = root .. "/home", PATH = root .. "/bin:/usr/bin:/bin", LANG = "C.UTF-8" }
  for _, directory in ipairs({ self.project, self.env.HOME, root .. "/bin" }) do
    vim.fn.mkdir(directory, "p")
  end
  assert(vim.uv.fs_symlink(program("RADIAN_LSP"), self.server))
  local printed = ""
  self.model = vim.system({ program("RADIAN_SCRIPTED") }, {
    stdout = function(_, data)
      printed = printed .. (data or "")
    end,
  })
  assert(vim.wait(30000, function()
    return printed:find("\n") ~= nil
  end, 5))
  self.url = vim.trim(printed)
  self:write(
    "../home/.radian/config.toml",
    ([[
# My settings.
model = "scripted/demo" # for now

[providers.scripted]
protocol = "chat"
baseUrl = "%s"
contextWindow = 200000
]]):format(self.url)
  )
  return self
end

---Writes a file, relative to the project.
function World:write(path, text)
  path = vim.fs.normalize(vim.fs.joinpath(self.project, path))
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end

function World:read(path)
  local file = io.open(vim.fs.joinpath(self.project, path), "rb")
  return file and file:read("*a"), file and file:close()
end

---Runs a program in the project, and returns what it printed.
function World:run(command, folder)
  local done = vim.system(command, { cwd = folder or self.project, env = self.env, clear_env = true }):wait()
  assert(done.code == 0, done.stderr)
  return done.stdout
end

function World:http(method, path, body)
  local socket, response, closed = assert(vim.uv.new_tcp()), {}, false
  socket:connect("127.0.0.1", tonumber(self.url:match(":(%d+)")), function()
    socket:write(("%s %s HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s"):format(method, path, #(body or ""), body or ""))
    socket:read_start(function(_, data)
      response[#response + 1], closed = data, not data
    end)
  end)
  vim.wait(30000, function()
    return closed
  end, 2)
  socket:close()
  local status, text = table.concat(response):match("^%S+ (%d+).-\r\n\r\n(.*)")
  assert(status and status:match("^2"), ("%s %s: %s"):format(method, path, text))
  return text
end

---Adds replies to the model's script.
function World:script(...)
  self:http("POST", "/script", table.concat(vim.tbl_map(vim.json.encode, { ... }), "\n"))
end

function World:release(hold)
  self:http("POST", "/release/" .. hold)
end

---The messages of the model's latest request, as one text.
function World:last_request()
  local requests = vim.json.decode(self:http("GET", "/requests"))
  return vim.inspect(assert(requests[#requests], "the model got no request").messages)
end

function World:assert_sent(text)
  local request = self:last_request()
  assert(request:find(text, 1, true), ("the model was not sent %q:\n%s"):format(text, request))
end

---Starts Neovim in the project, with the repository's root on 'runtimepath' as a plugin manager puts it.
function World:nvim(options)
  options = options or {}
  if not options.untrusted then
    self:run({ self.server, "trust", "on" }, self.root)
  end
  local install = ("vim.opt.runtimepath:prepend(%q); vim.g.radian = { cmd = { %q } }\n"):format(
    World.repository,
    self.server
  )
  self:write("../home/.config/nvim/init.lua", (options.bare and "" or install) .. (options.init or ""))
  local nvim = Nvim.start({
    args = { options.file },
    cwd = self.project,
    env = self.env,
    width = options.width,
    height = options.height,
  })
  table.insert(self.editors, nvim)
  nvim:expect("vim.v.vim_did_enter", 1)
  return nvim
end

---Starts Neovim and opens the panel.
function World:panel(options)
  local nvim = self:nvim(options)
  nvim:press(":Radian<CR>")
  nvim:see("scripted/demo")
  return nvim
end

function World:close()
  for _, nvim in ipairs(self.editors) do
    nvim:kill()
  end
  self.model:kill("sigterm")
  vim.fn.delete(self.root, "rf")
end

return World
