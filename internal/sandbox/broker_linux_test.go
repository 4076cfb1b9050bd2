package sandbox

import (
	"encoding/binary"
	"net/netip"
	"testing"

	"golang.org/x/sys/unix"
)

func FuzzAnAddressIsJudgedAsTheKernelReadsIt(f *testing.F) {
	f.Add(true, []byte{0x1f, 0x90, 127, 0, 0, 1})
	f.Add(false, append(make([]byte, 16), 0xff, 0xff, 0, 0, 0, 0))
	f.Fuzz(func(t *testing.T, v4 bool, rest []byte) {
		family, start, end := uint16(unix.AF_INET6), 6, 22
		if v4 {
			family, start, end = unix.AF_INET, 2, 6
		}
		peer, ok := parseEndpoint(append(binary.NativeEndian.AppendUint16(nil, family), rest...))
		if ok != (len(rest) >= end) {
			t.Fatalf("%x parses: %v", rest, ok)
		} else if !ok {
			return
		}
		given, _ := netip.AddrFromSlice(rest[start:end])
		same := peer.Addr() == given.Unmap() && !peer.Addr().IsUnspecified() || given.Unmap().IsUnspecified() && peer.Addr().IsLoopback()
		if !same || peer.Port() != binary.BigEndian.Uint16(rest) {
			t.Errorf("%x is read as %v", rest, peer)
		}
	})
}
