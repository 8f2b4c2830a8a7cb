package golang

import (
	"go/format"

	"selfrepair/agent/internal/toolchain"
)

// formatter is gofmt, which every Go project uses.
func formatter(_, _ string) *toolchain.Formatter {
	return &toolchain.Formatter{Direct: func(text string) (string, bool) {
		out, err := format.Source([]byte(text))
		return string(out), err == nil
	}}
}
