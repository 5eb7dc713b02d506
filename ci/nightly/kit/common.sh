# shellcheck shell=bash
# What the scripts of a night share, on the build runner and on the rigs.

die() { echo "error: $*" >&2 && exit 2; }

need_night_id() {
  [[ ${NIGHT_ID:-} =~ ^[A-Za-z0-9_-]+$ ]] || die "set NIGHT_ID to the pipeline's id: letters, digits, - and _"
}

history_folder() { echo "${DOCA_HIL_HISTORY:-${XDG_STATE_HOME:-${HOME:-/var/tmp}/.local/state}/doca-hil/history}"; }

# unpack_own_program DIST FOLDER: sets $doca_hil.
unpack_own_program() {
  local bundle
  (cd "$1" && sha256sum --check --quiet SHA256SUMS) || die "$1 holds no whole bundles; ci/dist builds them"
  bundle=$(sed -n "s/.*  \(.*-$(uname -m)\.tar\.gz\)\$/\1/p" "$1/SHA256SUMS")
  [[ $bundle ]] || die "$1 has no bundle for this machine; let ci/dist build $(uname -m)"
  doca_hil=$2/doca-hil
  tar -xOzf "$1/$bundle" "${bundle%.tar.gz}/bin/doca-hil" >"$doca_hil"
  chmod +x "$doca_hil"
}
