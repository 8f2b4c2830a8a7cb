package golang

import "selfrepair/agent/internal/toolchain"

var libraries *toolchain.Libraries
