# shellcheck shell=bash
# What the jobs of a night share. They need only bash, coreutils, tar and gzip.
#
# A runner's disk outlives the night. So a job works in a folder that it has just emptied, and each
# delivery's name starts with the stamp that `prepare` drew for this night alone.
kit=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
night=${kit%/*}
deliveries=$night/deliveries
# shellcheck source=ci/nightly/kit/common.sh
. "$kit/common.sh"

# Sets $stamp and $work.
check_night() {
  local id
  read -r id stamp <"$kit/stamp" || die "$kit is not a night's kit; ci/nightly/prepare makes one"
  [[ $id == "${NIGHT_ID:-}" ]] ||
    die "this kit is of night $id, and NIGHT_ID is '${NIGHT_ID:-}'; see whether tonight's build job failed"
  work=$night/work/$stamp
}

# unpack [SUFFIX]: this machine's bundle, or its addition of that name.
unpack() {
  local bundle
  bundle=$(uname -m)${1:-}.tar.gz
  [[ $(<"$kit/SHA256SUMS") == *" $bundle"* ]] || die "the kit has no $bundle; let ci/dist build this architecture"
  tar -C "$work/bundle" --strip-components 1 --no-same-owner -xzf "$kit/$bundle"
}

# Sets $lab and $doca_hil.
open_kit() {
  check_night
  (cd "$kit" && sha256sum --check --quiet SHA256SUMS) || die "the kit was damaged on its way; run this job again"
  rm -rf "$night/work"
  mkdir -p "$work"/{bundle,lab}
  unpack ""
  lab=$work/lab doca_hil=$work/bundle/bin/doca-hil
  tar -C "$lab" --no-same-owner -xf "$kit/lab.tar"
}

# begin_on_rig RIG: sets $shards and $doca, and $target and $arguments, which make one plan under either runner.
# shellcheck disable=SC2034 # for the callers
begin_on_rig() {
  local file row own
  open_kit
  row=$("$doca_hil" nightly rigs "$lab" "$1") || exit
  read -r shards doca own <<<"$row"
  mkdir -p "$deliveries"
  for file in "$deliveries"/*; do
    [[ ${file##*/} == "$stamp".* ]] || rm -rf "$file"
  done
  cd "$lab" || exit
  case $doca in
    auto) target=() ;;
    sim) target=(--sim) ;;
    *) target=(--doca-prefix "$doca") ;;
  esac
  read -ra arguments <<<"--rig rigs/$1.toml $own"
  [[ ! -e waivers.toml ]] || arguments+=(--waivers waivers.toml)
}
