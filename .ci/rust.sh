# shellcheck shell=bash
# Installs what the Rust script tests need beside cargo. .ci/run sources this.
if ! cargo clippy --version >/dev/null 2>&1; then
  conda rust rust=1
  expose rust cargo rustc rustdoc cargo-clippy clippy-driver
fi
