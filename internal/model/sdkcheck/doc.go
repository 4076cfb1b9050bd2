// Package sdkcheck holds one conversation with the scripted model through each
// vendor's own SDK, and checks that the last request is the one in
// ../testdata/sdk. The tests of package model hold the adapters to the same
// files.
//
// It is a module of its own, so that the SDKs are no part of the product and
// their slow build is no part of its tests. After an upgrade of an SDK, run
// `go test -update` here.
package sdkcheck
