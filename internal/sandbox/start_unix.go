//go:build unix

package sandbox

import "os/exec"

// Main must be the first call of a program that uses [Start].
func Main() {}

func start(cmd *exec.Cmd, _ *Policy) (family, error) { return startGroup(cmd) }
