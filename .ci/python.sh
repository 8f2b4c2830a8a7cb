# shellcheck shell=bash
# Installs the tools that the python scripts run, and checks the toolchain's own Python. .ci/run sources this.
conda python python=3.13 pip

# Scripts make a virtualenv of their own, which borrows these packages.
python_packages="pytest==9.2.0 ruff==0.17.8 mypy==2.5.0 pyright[nodejs]==1.1.407 setuptools==80.9.0 uv==0.13.15"
if [ "$(cat "$tools/python/.pip" 2>/dev/null)" != "$python_packages" ]; then
  read -ra pinned <<<"$python_packages"
  "$tools/python/bin/python" -m pip install --quiet --root-user-action ignore "${pinned[@]}"
  echo "$python_packages" >"$tools/python/.pip"
fi
export SELFREPAIR_TEST_PYTHON="$tools/python/bin/python" SELFREPAIR_TEST_UV="$tools/python/bin"

# These stay apart, so that what they bring along is not there for the other scripts to import.
python_extras="django==6.1.4 poetry==2.5.4 pipenv==2026.14.2"
if [ "$(cat "$tools/python-extras/.pip" 2>/dev/null)" != "$python_extras" ]; then
  read -ra pinned <<<"$python_extras"
  "$tools/python/bin/python" -m venv --clear "$tools/python-extras"
  "$tools/python-extras/bin/python" -m pip install --quiet "${pinned[@]}"
  echo "$python_extras" >"$tools/python-extras/.pip"
fi
export SELFREPAIR_TEST_PYTHON_EXTRAS="$tools/python-extras/bin"

"$tools/python/bin/ruff" check --isolated --no-cache --select E,F,B,I,ANN --ignore ANN401 --line-length 120 agent/internal/toolchain/python
"$tools/python/bin/ruff" format --isolated --no-cache --line-length 120 --check agent/internal/toolchain/python
"$tools/python/bin/mypy" --strict --cache-dir "$tools/python/mypy-cache" agent/internal/toolchain/python/helpers/*.py
