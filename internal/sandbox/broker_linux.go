package sandbox

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A broker makes a command's connect and listen calls for it. Neither Landlock
// nor a namespace keeps a command from a Unix socket in the file system, and
// without a network namespace nothing else tells its own ports from the host's.
// The broker acts on its own copies of the socket and the address, so that the
// command cannot swap them once they have been judged.
type broker struct {
	policy *Policy
	// isolated is true if the command has a network of its own.
	isolated bool

	mu sync.Mutex
	// own holds what the command listens on: ports, and abstract Unix names.
	own     map[string]bool
	refused []string
}

const maxRefusals = 5

func newBroker(s spec) *broker {
	return &broker{policy: &s.policy, isolated: s.layers.has(withNamespaces) && !s.policy.Network, own: map[string]bool{}}
}

func (b *broker) perform(r request) error {
	caller, err := unix.PidfdOpen(statusField(int(r.thread), "Tgid"), 0)
	if err != nil {
		return err
	}
	defer unix.Close(caller)
	if _, err := ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &r.id); err != nil {
		return err // the id may be another process's by now
	}
	socket, err := unix.PidfdGetfd(caller, int(int32(r.args[0])), 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if r.call == unix.SYS_LISTEN {
		return b.listen(socket, int(int32(r.args[1])))
	}
	const shortest, longest = 2, 128
	size := int(int32(r.args[2]))
	if size < shortest || size > longest {
		return unix.EINVAL
	}
	address, err := r.readAll(r.args[1], size)
	if err != nil {
		return err
	}
	if binary.NativeEndian.Uint16(address) == unix.AF_UNIX {
		return b.connectUnix(socket, address, int(r.thread))
	}
	return b.connectIP(socket, address)
}

func connect(socket int, address []byte) error {
	if _, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address))); errno != 0 {
		return errno
	}
	return nil
}

func (b *broker) listen(socket, backlog int) error {
	domain, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if domain != unix.AF_UNIX && !b.isolated && !b.policy.Network {
		// This keeps other machines out, whatever address the socket is bound to.
		if device, _ := unix.GetsockoptString(socket, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
			if err := unix.BindToDevice(socket, "lo"); err != nil {
				return err
			}
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := unix.Listen(socket, backlog); err != nil {
		return err
	}
	for _, name := range namesOf(socket) {
		b.own[name] = true
	}
	return nil
}

// namesOf lists the addresses at which a listening socket is reached from here.
func namesOf(socket int) []string {
	name := func(address netip.Addr, port int) string { return endpoint(address, uint16(port)).String() }
	switch bound, _ := unix.Getsockname(socket); bound := bound.(type) {
	case *unix.SockaddrUnix:
		return []string{bound.Name}
	case *unix.SockaddrInet4:
		return []string{name(netip.AddrFrom4(bound.Addr), bound.Port)}
	case *unix.SockaddrInet6:
		address := netip.AddrFrom16(bound.Addr)
		if only6, _ := unix.GetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY); address.IsUnspecified() && only6 == 0 {
			return []string{name(address, bound.Port), name(netip.IPv4Unspecified(), bound.Port)}
		}
		return []string{name(address, bound.Port)}
	}
	return nil
}

// endpoint spells an address one way. The unspecified one means the loopback.
func endpoint(address netip.Addr, port uint16) netip.AddrPort {
	switch address = address.Unmap(); address {
	case netip.IPv4Unspecified():
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		address = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(address, port)
}

// parseEndpoint reads a sockaddr_in or sockaddr_in6.
func parseEndpoint(address []byte) (peer netip.AddrPort, ok bool) {
	var host netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_INET && len(address) >= 8:
		host = netip.AddrFrom4([4]byte(address[4:8]))
	case family == unix.AF_INET6 && len(address) >= 24:
		host = netip.AddrFrom16([16]byte(address[8:24]))
	default:
		return peer, false
	}
	return endpoint(host, binary.BigEndian.Uint16(address[2:])), true
}

func (b *broker) connectIP(socket int, address []byte) error {
	peer, isIP := parseEndpoint(address)
	if !isIP || b.policy.Network || b.owns(peer.String()) {
		return connect(socket, address)
	}
	const dns = 53
	if kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE); peer.Port() == dns {
		b.note("a name server")
	} else if kind == unix.SOCK_STREAM {
		b.note(peer.String())
	}
	switch {
	case b.isolated:
		return connect(socket, address)
	case peer.Addr().IsLoopback():
		return unix.ECONNREFUSED
	}
	return unix.ENETUNREACH
}

func (b *broker) connectUnix(socket int, address []byte, thread int) error {
	name, _, _ := bytes.Cut(bytes.TrimPrefix(address[2:], []byte{0}), []byte{0})
	path := string(name)
	if len(address) == 2 || address[2] == 0 { // an abstract name, which belongs to the network
		if b.isolated || b.owns("@"+string(bytes.TrimRight(address[min(3, len(address)):], "\x00"))) {
			return connect(socket, address)
		}
		b.note("@" + path)
		return unix.ECONNREFUSED
	}
	if !filepath.IsAbs(path) {
		path = "/proc/" + strconv.Itoa(thread) + "/cwd/" + path
	}
	target, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	pinned := descriptor(target)
	if path, err = os.Readlink(pinned); err != nil {
		return err
	}
	if !b.reaches(path) {
		if !answersLookups(path) {
			b.note(path)
		}
		return unix.EACCES
	}
	return unix.Connect(socket, &unix.SockaddrUnix{Name: pinned})
}

// reaches reports whether a command may connect to a socket: one where it could
// have made it, one that names users, and with the network those of resolvers
// and databases.
func (b *broker) reaches(path string) bool {
	if b.policy.Level(path) == Writable || Within(path, "/run/systemd/userdb") || path == "/var/lib/sss/pipes/nss" {
		return true
	}
	isDatabase := slices.ContainsFunc([]string{".s.PGSQL.", "mysql", "mariadb", "redis", "valkey", "mongodb-", "memcached"},
		func(start string) bool { return strings.HasPrefix(filepath.Base(path), start) })
	return b.policy.Network && (isDatabase || answersLookups(path))
}

func answersLookups(path string) bool {
	return Within(path, "/run/nscd") || Within(path, "/run/systemd/resolve") || Within(path, "/run/avahi-daemon")
}

func (b *broker) owns(name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.own[name]
}

func (b *broker) note(refused string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refused = noted(b.refused, refused)
}

// noted adds to a list for the report, unless that is long enough.
func noted(list []string, item string) []string {
	if len(list) == maxRefusals || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// refusals leaves out the ports that were only tried before the command's own
// server was up.
func (b *broker) refusals() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.refused), func(name string) bool { return b.own[name] })
}
