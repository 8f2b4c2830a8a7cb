package rust

import "selfrepair/agent/internal/toolchain"

var libraries *toolchain.Libraries
