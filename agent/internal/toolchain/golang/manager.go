package golang

import "selfrepair/agent/internal/toolchain"

var packageManager *toolchain.Manager
