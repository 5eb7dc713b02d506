# shellcheck shell=bash
# A container like the barest lab runner: the oldest glibc that we support, a shell and tar.
# It has no compiler, no network and no root.
# shellcheck source=ci/lib/toolchain.sh
. "$(dirname "${BASH_SOURCE[0]}")/toolchain.sh"
# shellcheck source=ci/lib/expect.sh
. "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

# Sets $runner_image.
need_runner_image() {
  local from root=$scratch/image
  from=$(conda_set runner true bash coreutils tar gzip "sysroot_linux-64=$oldest_glibc")
  runner_image=doca-hil/runner:${from##*-}
  docker image inspect "$runner_image" >/dev/null 2>&1 && return
  mkdir -p "$root"/{usr/lib,lib64,tmp,var/tmp}
  chmod 1777 "$root"/{tmp,var/tmp}
  cp -a "$from/bin" "$root/usr/"
  cp -a "$from"/lib/*.so* "$root/usr/lib/"
  cp -a "$from"/x86_64-conda-linux-gnu/sysroot/lib64/. "$root/lib64/"
  cp -L "$from/lib/libgcc_s.so.1" "$root/lib64/"
  ln -s usr/bin "$root/bin"
  ln -sf bash "$root/usr/bin/sh"
  tar -C "$root" --owner=0 --group=0 --mode=a+rX -c . | docker import - "$runner_image" >/dev/null
}

# start_runner NAME: its workspace is $scratch/NAME.
declare -A container_of
start_runner() {
  local user=$EUID
  ((user != 0)) || user=1000
  install -d -o "$user" "$scratch/$1"
  container_of[$1]=$(docker run --detach --init --pull never --network none --cap-drop all --user "$user:$user" \
    --hostname "$1" --volume "$scratch/$1:/workspace" --workdir /workspace "$runner_image" sleep 3600)
  containers+=("${container_of[$1]}")
}

# on NAME [VARIABLE=VALUE]... COMMAND...
on() { docker exec "${container_of[$1]}" env "${@:2}"; }

# give NAME FOLDER PLACE: copies FOLDER's files over what is there, as a download of artifacts does.
give() {
  tar -C "$2" --mode=a-x+X -c . |
    docker exec --interactive "${container_of[$1]}" bash -c 'mkdir -p "$1" && tar -C "$1" -x' - "$3"
}

# verdicts RUN_DIR: one line for each case.
verdicts() { jq -r '.cases[] | "\(.verdict) \(.id)@\(.device)"' "$1/results.json" | sort; }
