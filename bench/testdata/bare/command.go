package command

var extensionCommands []*Command
