package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// On Linux every command runs under a supervisor, which is this program started
// again under another name, with the command for its arguments. The two share a
// socket, the lifeline: a spec and then orders go down it, a report comes back,
// and when it closes the supervisor ends everything below itself.
const (
	supervisorName = "radian-sandbox"
	lifelineFD     = 3
	// hostFD is the root of our own mounts, for a clerk that has others.
	hostFD = 4

	orderTerminate = "T"
	orderKill      = "K"
	// orderRules is followed by a second spec, with the whole of a policy that was late.
	orderRules = "R"

	reportReady    = "ready"
	reportWaiting  = "waiting"
	reportError    = "error"
	reportWithheld = "withheld"
	reportRefused  = "refused"
	reportStrays   = "strays"
)

// A supervisor takes over before main, which spares each command the start-up
// of the packages that are initialized after this one.
func init() {
	if len(os.Args) > 0 && os.Args[0] == supervisorName {
		unix.Exit(supervise(os.Args[1:]))
	}
}

var canSupervise bool

// Main lets [Start] run this program again as a supervisor. A program that does
// not call it first has plain process groups, and no sandbox.
func Main() { canSupervise = true }

// layers is a set of the mechanisms that confine a command.
type layers byte

const (
	withLandlock   layers = 1 << iota
	withNamespaces        // of mounts, processes, IPC and the network
	withUser              // a user namespace, which is what lets anyone but root have the others
	withSeccomp
	withBroker
	withClerk
)

func (l layers) has(layer layers) bool { return l&layer != 0 }

// supervised is our end of a supervisor.
type supervised struct {
	lifeline     *os.File
	report       *bufio.Reader
	placeholders []placeholder
	watch        *watch
	delivery     *delivery
	// mounts, if set, holds the supervisor's mount namespace. Whoever lets go of that
	// last waits for the kernel to take it down, and a command's end should not.
	mounts *os.File
}

func start(cmd *exec.Cmd, policy *Policy, first func() error) (family, error) {
	if policy == nil && !canSupervise {
		if err := first(); err != nil {
			return nil, err
		}
		return startGroup(cmd)
	}
	if filepath.IsAbs(cmd.Path) {
		if _, err := exec.LookPath(cmd.Path); err != nil {
			return nil, err
		}
	}
	s, wanted := &supervised{}, spec{}
	if policy != nil {
		if wanted.layers, wanted.policy.Network = expected(), policy.Network; wanted.layers == 0 {
			return nil, errors.New("this system has no sandbox")
		}
	}
	// The probe decides, for a command could make the next one's set-up fail on purpose.
	tried := wanted.layers
	expectedTooMuch := func() bool { return policy != nil && probed() != tried }
	if err := s.launch(cmd, append([]string{cmd.Path}, cmd.Args...), wanted); err != nil {
		if expectedTooMuch() {
			return nil, ErrFewerLayers
		}
		return nil, err
	}
	if wanted.layers.has(withNamespaces) {
		s.mounts, _ = os.Open(fmt.Sprintf("/proc/%d/ns/mnt", cmd.Process.Pid))
	}
	if err := first(); err != nil {
		s.lifeline.Close()
		_, _ = cmd.Wait(), s.release(&Exit{}) // a supervisor that gets no spec gives up
		return nil, err
	}
	if policy == nil {
		s.order(wanted.String())
		return s, nil
	}
	if wanted.layers.has(withNamespaces) && !policy.protects() && !policy.isLate() {
		wanted.layers &^= withClerk
	}
	wanted.policy = *s.guard(policy, wanted.layers)
	s.order(wanted.String())
	// If the sandbox cannot be set up, the command never begins.
	if !s.takes(reportReady) && expectedTooMuch() {
		_, _ = cmd.Wait(), s.release(&Exit{})
		return nil, ErrFewerLayers
	}
	if policy.isLate() {
		s.deliver(policy)
	}
	return s, nil
}

// takes waits for the next entry of the report, and takes it if it is of this kind.
func (s *supervised) takes(kind string) bool {
	if next, _ := s.report.Peek(len(kind)); string(next) != kind {
		return false
	}
	_, _ = s.report.ReadString(0)
	return true
}

// guard returns the rules for the layers to hold. Without a clerk, it looks after
// the protected paths that they cannot.
func (s *supervised) guard(policy *Policy, have layers) *Policy {
	if have.has(withClerk) {
		return policy.forClerk()
	}
	if have.has(withNamespaces) {
		for _, path := range policy.reserved {
			if held, ok := reserve(path); ok {
				s.placeholders = append(s.placeholders, held)
			}
		}
	}
	held := policy.existing()
	s.watch = newWatch(policy, slices.DeleteFunc(slices.Clone(policy.watched), func(path string) bool {
		return have.has(withNamespaces) && held.Level(path) != Writable
	}))
	return held
}

// launch starts a supervisor in the namespaces that a spec needs. It then waits for that spec.
// The command is a program's path and then its arguments, or empty for a probe.
func (s *supervised) launch(cmd *exec.Cmd, command []string, wanted spec) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	_ = unix.SetNonblock(ends[0], true) // so that a wait for the report holds no thread
	s.lifeline = os.NewFile(uintptr(ends[0]), "lifeline")
	s.report = bufio.NewReader(s.lifeline)
	theirs := os.NewFile(uintptr(ends[1]), "lifeline")
	defer theirs.Close()
	// This path still leads to our own code after an upgrade has replaced the file.
	cmd.Path, cmd.Args, cmd.ExtraFiles = "/proc/self/exe", append([]string{supervisorName}, command...), []*os.File{theirs}
	if wanted.layers.has(withClerk) && wanted.layers.has(withNamespaces) {
		host, err := os.OpenFile("/", dirFlags, 0)
		if err != nil {
			return errors.Join(err, s.lifeline.Close())
		}
		defer host.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, host)
	}
	cmd.SysProcAttr = attributes(wanted)
	if err := cmd.Start(); err != nil {
		s.lifeline.Close()
		if _, missing := os.Stat(cmd.Dir); cmd.Dir != "" && missing != nil {
			return missing
		}
		return err
	}
	return nil
}

func attributes(wanted spec) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true}
	if wanted.layers.has(withNamespaces) {
		attr.Cloneflags = unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
		if !wanted.policy.Network {
			attr.Cloneflags |= unix.CLONE_NEWNET
		}
	}
	if wanted.layers.has(withUser) {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		// The last lets a supervisor read the calls of a program that has made itself untraceable.
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_PTRACE}
	}
	return attr
}

// A failed write means that the supervisor has gone already.
func (s *supervised) order(what string) { _, _ = s.lifeline.WriteString(what) }
func (s *supervised) terminate()        { s.order(orderTerminate) }
func (s *supervised) kill()             { s.order(orderKill) }

func (s *supervised) release(exit *Exit) (err error) {
	if s.delivery != nil {
		s.delivery.finish()
	}
	report, _ := io.ReadAll(s.report) // an unread order makes this end in a reset
	s.lifeline.Close()
	go s.mounts.Close()
	for entry := range strings.SplitSeq(string(report), "\x00") {
		switch kind, detail, _ := strings.Cut(entry, " "); kind {
		case reportError:
			err = errors.New(detail)
		case reportRefused:
			exit.Refused = append(exit.Refused, detail)
		case reportWithheld:
			exit.Withheld = append(exit.Withheld, detail)
		case reportStrays:
			exit.Strays = true
		}
	}
	if s.watch != nil {
		exit.Tampered = s.watch.check()
	}
	for _, held := range s.placeholders {
		held.release()
	}
	return err
}
