package command

var modelCommands []*Command
