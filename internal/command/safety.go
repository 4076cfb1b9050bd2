package command

var safetyCommands []*Command
