package guidance

import "path/filepath"

// InitTarget returns the name of the folder's instruction file, for /init to
// write, and whether it is there already.
func (g *Guide) InitTarget() (name string, present bool) {
	if chosen, _ := g.choose(g.config.Dir); len(chosen) > 0 {
		return g.file(chosen[0]).Name, true
	}
	return filepath.ToSlash(g.names()[0]), false
}

const initAdvice = `

First look at the README, the build and CI files, the layout, a few typical source files and tests, and any rules written for other agents. Then put down only what a capable newcomer would get wrong or be slow to find:
- the exact commands to build, lint, and run all tests or a single one
- how the main parts fit together, and where a new feature goes
- the conventions that this project has and others do not

Check every command and path against the files. Leave out general advice and secrets, stay under 100 lines, and change no other file. End by asking me to review it before I commit it.`

// InitMessage is the user's message that has the model write an instruction
// file, either afresh or by improving the one that is there.
func InitMessage(name string, improve bool) string {
	if improve {
		return "Study this project and improve " + name + ", its instructions for coding agents. " +
			"Read it first, keep the rules that its authors chose, correct what is out of date and add what is missing." + initAdvice
	}
	return "Study this project and write " + name + ", its instructions for coding agents. Replace the file if there is one." + initAdvice
}
