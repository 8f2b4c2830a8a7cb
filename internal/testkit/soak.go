package testkit

import (
	"os"
	"runtime"
	"testing"
)

// Soak returns how much of something a test does: short, or full with SELFREPAIR_TEST_SOAK set.
func Soak(short, full int) int {
	if os.Getenv("SELFREPAIR_TEST_SOAK") != "" {
		return full
	}
	return short
}

// A Use is what this process holds. Kilobytes is its live heap.
type Use struct{ Goroutines, Descriptors, Kilobytes int }

// Measure returns what is in use now. A test that calls it must not be parallel.
func Measure() Use {
	runtime.GC()
	runtime.GC() // pools take two
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/dev/fd") // Windows has none to count
	return Use{runtime.NumGoroutine(), len(descriptors), int(memory.HeapAlloc >> 10)}
}

// Flat asserts that no more is in use than before, but for some kilobytes. Nothing
// tells of a goroutine's end, so it looks again until what is ending has gone.
func Flat(t testing.TB, before Use, kilobytes int) {
	t.Helper()
	after := Measure()
	flat := func() bool {
		return after.Goroutines <= before.Goroutines && after.Descriptors <= before.Descriptors && after.Kilobytes <= before.Kilobytes+kilobytes
	}
	for tries := 0; !flat() && tries < 2000; tries++ {
		after = Measure()
	}
	if t.Logf("before: %+v, after: %+v", before, after); !flat() {
		t.Error("something is left behind")
	}
}
