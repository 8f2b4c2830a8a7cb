# shellcheck shell=bash
# Installs the compilers and build tools of the C and C++ script tests. .ci/run sources this.
debian gcc:gcc g++:g++ make:make cmake:cmake clang:clang lld:ld.lld ninja-build:ninja
