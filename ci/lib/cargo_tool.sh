# shellcheck shell=bash
# Builds the cargo plug-ins that a script lacks, once for each machine.

# cargo_tool CRATE VERSION [OPTION OF cargo install]...: prints the program's path.
cargo_tool() {
  local root=${XDG_CACHE_HOME:-$HOME/.cache}/doca-hil/$1-$2
  if [[ ! -x $root/bin/$1 ]]; then
    echo "building $1 (once; several minutes)" >&2
    # An optimised build takes longer than it saves.
    env -u CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0 \
      cargo install --quiet --locked --debug --root "$root" "$1@$2" "${@:3}" >&2 || return
  fi
  echo "$root/bin/$1"
}
