package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Shell finds the program that takes a command after -c: bash, or sh where
// there is none. On Windows it is Git Bash.
func Shell() (string, error) {
	if runtime.GOOS == "windows" {
		return gitBash()
	}
	for _, name := range []string{"bash", "/bin/bash", "/bin/sh"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("found neither bash nor /bin/sh; install bash")
}

// Try runs an empty command at a site, confined if the system allows.
func Try(ctx context.Context, site Site) error {
	shell, err := Shell()
	if err != nil {
		return err
	}
	var policy *Policy
	if Probe().Confines() {
		policy = site.Policy()
	}
	process, err := Start(ctx, exec.Command(shell, "-c", ":"), policy)
	if err != nil {
		return err
	}
	exit, err := process.Wait()
	if err == nil && exit.Code != 0 {
		return fmt.Errorf("%s ended with code %d on an empty command", shell, exit.Code)
	}
	return err
}

// gitBash looks beside git, because the bash on PATH is often that of WSL.
func gitBash() (string, error) {
	var roots []string
	if git, err := exec.LookPath("git"); err == nil {
		roots = []string{filepath.Join(git, "..", ".."), filepath.Join(git, "..", "..", "..")}
	}
	roots = append(roots, filepath.Join(os.Getenv("ProgramFiles"), "Git"), filepath.Join(os.Getenv("LocalAppData"), "Programs", "Git"))
	for _, root := range roots {
		if path, err := exec.LookPath(filepath.Join(root, "bin", "bash.exe")); err == nil {
			return path, nil
		}
	}
	return "", errors.New("commands run in Git Bash, which was not found; install Git for Windows")
}
