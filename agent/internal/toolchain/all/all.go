// Package all lists the toolchains.
package all

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/c"
	"selfrepair/agent/internal/toolchain/golang"
	"selfrepair/agent/internal/toolchain/java"
	"selfrepair/agent/internal/toolchain/node"
	"selfrepair/agent/internal/toolchain/python"
	"selfrepair/agent/internal/toolchain/rust"
	"selfrepair/agent/internal/toolchain/tasks"
)

// Toolchains is every ecosystem that selfrepair detects.
var Toolchains = toolchain.Set{
	golang.Toolchain,
	rust.Toolchain,
	java.Maven,
	java.Gradle,
	java.Kotlin,
	c.CMake,
	c.Make,
	node.Toolchain,
	python.Toolchain,
	tasks.Toolchain,
}
