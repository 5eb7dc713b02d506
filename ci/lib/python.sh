# shellcheck shell=bash
# Tools from PyPI, each in an environment of its own.

# python_tool NAME==VERSION: prints the folder of its programs.
python_tool() {
  local venv=${XDG_CACHE_HOME:-$HOME/.cache}/doca-hil/${1/==/-}
  if ! "$venv/bin/${1%%==*}" --version >/dev/null 2>&1; then
    python3 -m venv --clear "$venv" >&2 &&
      "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$1" >&2 || return
  fi
  echo "$venv/bin"
}
