# shellcheck shell=bash
# Assertions for the scripts in ci/checks, and $scratch, a folder that goes when the script ends.

scratch=$(mktemp -d)
chmod 755 "$scratch"
containers=() networks=() images=()
clean_up() {
  ((${#containers[@]} == 0)) || docker rm --force "${containers[@]}" >/dev/null
  ((${#networks[@]} == 0)) || docker network rm "${networks[@]}" >/dev/null
  ((${#images[@]} == 0)) || docker image rm "${images[@]}" >/dev/null
  rm -rf "$scratch"
}
trap clean_up EXIT

checking() { printf -- '-- %s (at %d s)\n' "$*" "$SECONDS"; }
fail() { echo "FAILED: $*" >&2 && exit 1; }

# exits CODE COMMAND...: keeps the output in $said.
exits() {
  local status=0
  said=$("${@:2}" 2>&1) || status=$?
  ((status == $1)) || fail "exit code $status, and not $1, from: ${*:2}"$'\n'"$said"
}

says() { [[ $said == *"$1"* ]] || fail "no '$1' in:"$'\n'"$said"; }

# same WHAT FILE FILE: they are equal, and not empty.
same() {
  local one other
  one=$(cat "$2") other=$(cat "$3")
  [[ $one ]] || fail "$1: there is nothing to compare"
  diff <(echo "$one") <(echo "$other") >&2 || fail "$1 differ"
}
