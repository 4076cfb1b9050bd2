-- Turns Neovim's screen into a PNG file, cell by cell, with Chromium as the painter.
local CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 12

local escapes = { ["<"] = "&lt;", ["&"] = "&amp;" }

local function style(look, default)
  local foreground, background = look.foreground or default.foreground, look.background or default.background
  if look.reverse then
    foreground, background = background, foreground
  end
  return ("color:#%06x;background:#%06x;"):format(foreground, background)
    .. (look.bold and "font-weight:bold;" or "")
    .. (look.italic and "font-style:italic;" or "")
    .. (look.underline and "text-decoration:underline;" or "")
end

local function page(nvim)
  local default = nvim.looks[0]
  local html = {
    ("<meta charset=utf-8><body style='margin:%dpx;%s'>"):format(MARGIN, style({}, default)),
    ("<style>p{margin:0;display:flex;font:15px/%dpx 'DejaVu Sans Mono'}"):format(CELL_HEIGHT),
    ("span{flex:none;width:%dpx;height:%dpx;white-space:pre}</style>"):format(CELL_WIDTH, CELL_HEIGHT),
  }
  for row, cells in ipairs(nvim.grid) do
    table.insert(html, "<p>")
    for column, cell in ipairs(cells) do
      local cursor = vim.deep_equal(nvim.cursor, { row, column }) and "box-shadow:inset 2px 0 #999" or ""
      local text = cell[1]:gsub("[<&]", escapes)
      table.insert(html, ("<span style='%s%s'>%s</span>"):format(style(nvim.looks[cell[2]], default), cursor, text))
    end
  end
  return table.concat(html)
end

return function(world, nvim, path)
  nvim:call("nvim_command", "redraw")
  world:write("../screen.html", page(nvim))
  world:run({
    vim.fn.exepath("chromium"),
    "--headless",
    "--no-sandbox",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
    ("--window-size=%d,%d"):format(nvim.width * CELL_WIDTH + 2 * MARGIN, nvim.height * CELL_HEIGHT + 2 * MARGIN),
    "--screenshot=" .. path,
    "file://" .. world.root .. "/screen.html",
  })
end
