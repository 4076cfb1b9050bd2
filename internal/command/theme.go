package command

var themeCommands []*Command
