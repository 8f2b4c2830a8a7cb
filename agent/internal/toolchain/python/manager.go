package python

import "selfrepair/agent/internal/toolchain"

var packageManager *toolchain.Manager
