package command

var guidanceCommands []*Command
