package command

var memoryCommands []*Command
