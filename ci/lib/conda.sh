# shellcheck shell=bash
# Programs from conda-forge, each set in a folder of its own under ~/.cache/doca-hil.

conda_client() {
  command -v micromamba || command -v mamba || command -v conda
}

# conda_set NAME FINISH PACKAGE...: prints the set's folder, after making it if need be.
# FINISH is a command that gets the new folder, once.
conda_set() (
  set -euo pipefail
  name=$1 finish=$2
  shift 2
  recipe=$({ echo "$*"; declare -f "$finish" || true; } | sha256sum)
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/doca-hil/$name-${recipe:0:12}
  mkdir -p "${folder%/*}"
  exec 9>"$folder.lock"
  flock 9
  # The stamp is written last, so an interrupted install is done again.
  if [[ ! -e $folder/.whole ]]; then
    client=$(conda_client) || {
      echo "error: $name comes from conda-forge; install micromamba, mamba or conda" >&2
      exit 1
    }
    echo "installing from conda-forge: $*" >&2
    rm -rf "$folder"
    "$client" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
    "$finish" "$folder" >&2
    touch "$folder/.whole"
  fi
  echo "$folder"
)
