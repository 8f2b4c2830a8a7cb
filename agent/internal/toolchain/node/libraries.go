package node

import "selfrepair/agent/internal/toolchain"

var libraries *toolchain.Libraries
