//go:build unix && !linux

package tool

import "testing"

// onEachSystem has only the system that the tests run on.
func onEachSystem(t *testing.T, test func(*gateRig)) {
	r := newGateRig(t)
	r.mode.Auto = true
	test(r)
}
