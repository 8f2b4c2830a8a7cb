// Package memo keeps the last few results of a costly function that is asked the same thing many times in a row.
package memo

import (
	"slices"
	"sync"
)

const size = 8

type entry[K comparable, V any] struct {
	key   K
	value V
}

// Recent wraps a function whose result depends on its argument alone, and which no caller changes.
// Keys are compared and never hashed, so a long text that is asked about again costs nothing.
// The wrapper is safe for concurrent use, and the garbage collector takes what it is no longer asked for.
func Recent[K comparable, V any](compute func(K) V) func(K) V {
	pool := sync.Pool{New: func() any { return new([]entry[K, V]) }}
	return func(key K) V {
		kept := pool.Get().(*[]entry[K, V])
		defer pool.Put(kept)
		at := slices.IndexFunc(*kept, func(e entry[K, V]) bool { return e.key == key })
		if at < 0 {
			at = min(len(*kept), size-1)
			*kept = append((*kept)[:at], entry[K, V]{key, compute(key)})
		}
		found := (*kept)[at]
		copy((*kept)[1:], (*kept)[:at])
		(*kept)[0] = found
		return found.value
	}
}
