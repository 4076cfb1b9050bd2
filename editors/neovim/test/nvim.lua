-- A real Neovim in a child process, with this process as its user interface: keys go in, and the
-- screen's cells come out. Tests, the benchmark and the screenshots all look through it.
local Nvim = {}
Nvim.__index = Nvim

local DEADLINE_MS = tonumber(vim.env.RADIAN_DEADLINE_MS) or 30000

---Waits until `check` returns something true, and returns that.
function Nvim:wait(what, check)
  local found
  vim.wait(DEADLINE_MS, function()
    found = check()
    return found
  end, 20)
  return found or error(("timed out waiting for %s; the screen shows\n%s"):format(what, self:screen()), 2)
end

local events = {}

function events:grid_resize(_, width, height)
  self.width, self.height = width, height
  events.grid_clear(self)
end

function events:grid_clear()
  self.grid = {}
  for row = 1, self.height do
    self.grid[row] = {}
    for column = 1, self.width do
      self.grid[row][column] = { " ", 0 }
    end
  end
end

function events:grid_line(_, row, column, cells)
  local look
  for _, cell in ipairs(cells) do
    look = cell[2] or look
    for _ = 1, cell[3] or 1 do
      column = column + 1
      self.grid[row + 1][column] = { cell[1], look }
    end
  end
end

function events:grid_scroll(_, top, bottom, left, right, rows)
  local first, last, step = top + 1, bottom - rows, 1
  if rows < 0 then
    first, last, step = bottom, top + 1 - rows, -1
  end
  for row = first, last, step do
    for column = left + 1, right do
      self.grid[row][column] = self.grid[row + rows][column]
    end
  end
end

function events:grid_cursor_goto(_, row, column)
  self.cursor = { row + 1, column + 1 }
end

function events:hl_attr_define(id, look)
  self.looks[id] = look
end

function events:default_colors_set(foreground, background)
  self.looks[0] = { foreground = foreground, background = background }
end

function Nvim:receive(message)
  if message[1] == 1 then
    self.replies[message[2]] = message
  elseif message[2] == "redraw" then
    for _, batch in ipairs(message[3]) do
      for index = 2, events[batch[1]] and #batch or 0 do
        events[batch[1]](self, unpack(batch[index]))
      end
    end
  end
end

---Starts Neovim with exactly the environment `options.env`.
function Nvim.start(options)
  local self = setmetatable({ replies = {}, looks = {}, grid = {}, requests = 0 }, Nvim)
  local unpacker = vim.mpack.Unpacker({
    ext = setmetatable({}, {
      __index = function()
        return function(_, bytes)
          return vim.mpack.decode(bytes)
        end
      end,
    }),
  })
  self.process = vim.system(vim.list_extend({ vim.v.progpath, "--embed", "-n", "-i", "NONE" }, options.args), {
    cwd = options.cwd,
    env = options.env,
    clear_env = true,
    stdin = true,
    stdout = function(_, data)
      local position = 1
      while data and position <= #data do
        local message
        message, position = unpacker(data, position)
        if message then
          self:receive(message)
        end
      end
    end,
  }, function()
    self.exited = true
  end)
  self:call("nvim_ui_attach", options.width or 140, options.height or 40, { ext_linegrid = true, rgb = true })
  return self
end

function Nvim:call(method, ...)
  self.requests = self.requests + 1
  local id = self.requests
  self.process:write(vim.mpack.encode({ 0, id, method, { ... } }))
  local reply = self:wait("the reply to " .. method, function()
    return self.replies[id]
  end)
  if reply[3] ~= vim.NIL then
    error(reply[3][2], 3)
  end
  if reply[4] ~= vim.NIL then
    return reply[4]
  end
end

---Runs a chunk of Lua in the child.
function Nvim:lua(code, ...)
  return self:call("nvim_exec_lua", code, { ... })
end

---Evaluates a Lua expression in the child.
function Nvim:get(expression, ...)
  return self:lua("return " .. expression, ...)
end

---Presses keys, in the notation of :map.
function Nvim:press(keys)
  self.process:write(vim.mpack.encode({ 2, "nvim_input", { keys } }))
end

---The screen's text, from a column on.
function Nvim:screen(column)
  local rows = {}
  for index, cells in ipairs(self.grid) do
    local texts = vim.tbl_map(function(cell)
      return cell[1]
    end, vim.list_slice(cells, column))
    rows[index] = table.concat(texts):gsub("%s+$", "")
  end
  return table.concat(rows, "\n")
end

function Nvim:shows(text)
  return self:screen():find(text, 1, true) ~= nil
end

function Nvim:see(text)
  self:wait(vim.inspect(text), function()
    return self:shows(text)
  end)
end

function Nvim:see_no(text)
  self:wait(vim.inspect(text) .. " to go", function()
    return not self:shows(text)
  end)
end

---Waits until a Lua expression in the child has a value.
function Nvim:expect(expression, want)
  local got
  local ok, failure = pcall(self.wait, self, expression .. " to be " .. vim.inspect(want), function()
    got = self:get(expression)
    return vim.deep_equal(got, want)
  end)
  if not ok then
    error(("got %s; %s"):format(vim.inspect(got), failure), 2)
  end
end

---The colours and attributes of the first cell of some text on the screen.
function Nvim:look(text)
  self:see(text)
  for row, line in ipairs(vim.split(self:screen(), "\n")) do
    local start = line:find(text, 1, true)
    if start then
      return self.looks[self.grid[row][vim.fn.strdisplaywidth(line:sub(1, start - 1)) + 1][2]]
    end
  end
end

function Nvim:quit()
  self:press([[<C-\><C-n>:qall!<CR>]])
  self:wait("Neovim to exit", function()
    return self.exited
  end)
end

function Nvim:kill()
  if not self.exited then
    self.process:kill("sigkill")
  end
end

return Nvim
