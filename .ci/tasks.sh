# shellcheck shell=bash
# Installs just, for the scripts of projects that have only a justfile. .ci/run sources this.
conda just just=1.48
expose just just
