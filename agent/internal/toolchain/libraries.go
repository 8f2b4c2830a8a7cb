package toolchain

// Libraries is how a toolchain finds the packages that a project depends on.
type Libraries struct{}
