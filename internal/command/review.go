package command

var reviewCommands []*Command
