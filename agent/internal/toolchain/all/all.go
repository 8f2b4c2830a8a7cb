// Package all lists the toolchains.
package all

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/golang"
)

// Toolchains is every ecosystem that selfrepair detects.
var Toolchains = toolchain.Set{
	golang.Toolchain,
}
