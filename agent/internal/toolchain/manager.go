package toolchain

// A Manager is how a toolchain runs its package manager.
type Manager struct{}
