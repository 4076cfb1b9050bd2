package command

var loginCommands []*Command
