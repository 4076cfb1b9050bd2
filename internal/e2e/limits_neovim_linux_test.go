package e2e

import (
	"fmt"
	"path/filepath"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// inNeovim runs a script with the plugin loaded, and returns what it printed. Each server adds its id to the file pids.
func (c *capped) inNeovim(script string) string {
	repository, err := filepath.Abs("../..")
	must(c.t, err)
	start := fmt.Sprintf(`vim.g.radian = { cmd = { "sh", "-c", 'echo $$ >>"$1"; exec "$0"', %q, %q } }
		vim.opt.runtimepath:append(%q)
		vim.cmd("runtime! plugin/radian.lua")
		local function shown()
		  return vim.iter(vim.api.nvim_list_bufs()):map(function(buf) return vim.fn.getbufline(buf, 1, "$") end):flatten():join("\n")
		end
		local function await(holds) assert(vim.wait(%d, holds), shown()) end
		local function see(text) await(function() return shown():find(text, 1, true) ~= nil end) end
		`, c.Program, filepath.Join(c.Project, "pids"), repository, Patience.Milliseconds())
	return runProgram(c.t, c.Project, c.Env, "nvim", "--clean", "--headless", "-n", "-l", c.Write("script.lua", start+script))
}

// neovimLimits are those that the plugin keeps.
var neovimLimits = []limit{
	{page: "neovim", figures: "three deaths in a minute", name: "a server that keeps dying", want: "3 starts", exceed: func(c *capped) string {
		return c.inNeovim(`vim.cmd("Radian")
			for death = 1, 3 do
			  await(function() return vim.fn.filereadable("pids") == 1 and #vim.fn.readfile("pids") == death and #vim.lsp.get_clients() == 1 end)
			  vim.uv.kill(tonumber(vim.fn.readfile("pids")[death]), "sigkill")
			end
			see("keeps dying")
			print(#vim.fn.readfile("pids") .. " starts")`)
	}},
	{page: "neovim", figures: "1.5 seconds to report", name: "a linter that never rests", want: "complaint", exceed: func(c *capped) string {
		c.Write("a.txt", "good\n")
		c.Model.Add(
			scripted.Reply{Calls: repeated(1, "read", Object{"path": "a.txt"})},
			scripted.Reply{Calls: repeated(1, "edit", Object{"path": "a.txt", "old_string": "good", "new_string": "bad"})},
			scripted.Reply{Say: lastWord},
		)
		// If the plugin waited for a lull, the server would give up on it and tell the model nothing.
		c.inNeovim(`vim.cmd("edit a.txt")
			local buf, linter = vim.api.nvim_get_current_buf(), vim.api.nvim_create_namespace("linter")
			vim.lsp.start({ name = "linter", cmd = function() return {
			  request = function(_, _, reply) reply(nil, { capabilities = {} }) return true, 1 end,
			  notify = function() return true end, is_closing = function() return false end, terminate = function() end,
			} end })
			vim.fn.timer_start(10, function()
			  -- A report that came before the plugin listens would spare it the wait.
			  if #vim.api.nvim_get_autocmds({ event = "DiagnosticChanged", buffer = buf }) > 0 then vim.diagnostic.set(linter, buf, { { lnum = 0, col = 0, message = "a complaint" } }) end
			end, { ["repeat"] = -1 })
			vim.cmd("Radian go on")
			see("` + lastWord + `")`)
		return c.sent()
	}},
}
