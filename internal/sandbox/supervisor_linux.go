package sandbox

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// linger lets the likes of `> >(tee log)` finish after the shell has.
	linger = 250 * time.Millisecond
	// cannotRun is the status by which shells say so.
	cannotRun = 126
	// waiters is how many goroutines sit in a system call while a command runs: for
	// its end, for an order and for its calls. Go takes up to 10 ms to notice that
	// they hold all its processors.
	waiters = 3
)

// supervise runs a command and outlives all that it starts. It returns the
// command's exit status.
func supervise(command []string) int {
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), waiters+1))
	syscall.CloseOnExec(lifelineFD)
	// An editor can leak descriptors to us. Before Linux 5.11 they are passed on.
	_ = unix.CloseRange(lifelineFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	lifeline := bufio.NewReader(os.NewFile(lifelineFD, "lifeline"))
	s, err := readSpec(lifeline)
	if err != nil || len(command) == 0 && !offered(s.layers) {
		return cannotRun
	}
	if s.layers.has(withNamespaces) && !s.layers.has(withClerk) {
		defer releaseIfOrphaned(holdPlaceholders(&s.policy))
	}
	late := &lateRules{arrived: make(chan struct{})}
	sockets, files := newBroker(s), &clerk{policy: s.policy.withSharedMemory(), late: late, mounted: s.layers.has(withNamespaces)}
	child, err := spawn(command, s, sockets, files)
	if err != nil {
		report(reportError, err.Error())
		return cannotRun
	} else if len(command) == 0 {
		return 0
	}
	code := attend(group(child), lifeline, late)
	for _, address := range sockets.refusals() {
		report(reportRefused, address)
	}
	for _, path := range files.finish() {
		report(reportWithheld, path)
	}
	return code
}

func report(kind, detail string) (sent bool) {
	return unix.Send(lifelineFD, []byte(kind+" "+detail+"\x00"), unix.MSG_NOSIGNAL|unix.MSG_DONTWAIT) == nil
}

func spawn(command []string, s spec, sockets *broker, files *clerk) (child int, err error) {
	dir, err := unix.Getwd()
	if err != nil {
		return 0, err
	}
	// Orphans then become our children, wherever they have moved themselves.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	fork := func() (err error) {
		if len(command) == 0 {
			return nil
		}
		attr := &syscall.ProcAttr{Dir: dir, Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true}}
		if child, err = syscall.ForkExec(command[0], command[1:], attr); err != nil {
			return fmt.Errorf("cannot run %s: %w", command[0], err)
		}
		return nil
	}
	if s.layers == 0 {
		err = fork()
		return child, err
	}
	err = onSpareThread(func() error {
		if err := confine(s, sockets, files); err != nil {
			return fmt.Errorf("cannot set up the sandbox: %w", err)
		}
		if !report(reportReady, "") { // without which the server may start the command a second time
			return errors.New("cannot reach the server")
		}
		return fork()
	})
	return child, err
}

// attend waits for the command and obeys the lifeline, then ends what is left.
func attend(command group, lifeline *bufio.Reader, late *lateRules) int {
	exited, empty, orders := make(chan int, 1), make(chan struct{}), make(chan string)
	go reap(int(command), exited, empty)
	go listen(lifeline, late, orders)

	code, stopping := 128+int(syscall.SIGKILL), false
	var lingered <-chan time.Time
	for {
		select {
		case code = <-exited:
			if !stopping {
				lingered = time.After(linger)
			}
			continue
		case order := <-orders:
			if stopping = order == orderTerminate; stopping {
				command.terminate()
				continue
			}
			killAll(command, empty)
		case <-lingered:
			report(reportStrays, "")
			killAll(command, empty)
		case <-empty:
		}
		if len(exited) > 0 {
			code = <-exited
		}
		return code
	}
}

func reap(command int, exited chan<- int, empty chan<- struct{}) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WALL, nil)
		if errors.Is(err, syscall.ECHILD) {
			close(empty)
			return
		} else if pid == command {
			exited <- statusCode(status)
			command = 0 // the id may come round again
		}
	}
}

// listen passes on orders. The end of the lifeline and a fatal signal to the
// supervisor itself both count as the order to kill.
func listen(lifeline *bufio.Reader, late *lateRules, orders chan<- string) {
	if os.Getpid() != 1 { // the end of a namespace's first process takes the rest with it
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
		go func() { <-signals; orders <- orderKill }()
	}
	for {
		order, err := lifeline.ReadByte()
		switch {
		case err == nil && string(order) != orderRules:
			orders <- string(order)
		case err != nil || late.receive(lifeline) != nil:
			orders <- orderKill
		}
	}
}

// killAll kills our children until there are none, for each death hands us the
// next generation. It gives up on those that it may not signal, such as sudo's.
func killAll(command group, empty <-chan struct{}) {
	command.kill()
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); {
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			if pid, err := strconv.Atoi(entry.Name()); err == nil && statusField(pid, "PPid") == os.Getpid() {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		select {
		case <-empty:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// statusField is a number from the first lines of a process's status file, or 0.
func statusField(pid int, name string) int {
	// A clerk asks for each file that it creates, and package os would double the cost.
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/status", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	defer unix.Close(fd)
	var status [512]byte
	_, _ = unix.Read(fd, status[:])
	_, rest, _ := bytes.Cut(status[:], []byte("\n"+name+":\t"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	number, _ := strconv.ParseInt(string(line), 0, 0) // a leading 0 marks octal
	return int(number)
}
