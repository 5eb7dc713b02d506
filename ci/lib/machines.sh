# shellcheck shell=bash
# Containers with Debian's sshd, Python and sudo, for a user named lab. Needs expect.sh and packages.sh.
# shellcheck disable=SC2154 # expect.sh sets $scratch

declare -A container_of
jump_hosts=()
front=doca-hil-rack-$$

prepare_machines() {
  local root=$scratch/image
  # This file keeps a fresh install from serving the machine's network.
  [[ -x /usr/sbin/sshd ]] || install -D -m 644 /dev/null /etc/ssh/sshd_not_to_be_run
  need_packages ansible-core openssh-client openssh-server sudo python3 python3-venv jq
  mkdir -p "$root"/{usr,etc/ssh,etc/pam.d,run/sshd,var/tmp,tmp,root,home/lab}
  chmod 1777 "$root"/{tmp,var/tmp}
  for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done
  printf '%s\n' root:x:0:0::/root:/bin/sh sshd:x:100:100::/run/sshd:/bin/false 'lab:*:1000:1000::/home/lab:/bin/sh' >"$root/etc/passwd"
  printf '%s\n' root:x:0: sshd:x:100: lab:x:1000: >"$root/etc/group"
  echo 'lab ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers"
  printf '%s required pam_permit.so\n' auth account session >"$root/etc/pam.d/other"
  ssh-keygen -q -t ed25519 -N '' -f "$root/etc/ssh/key"
  ssh-keygen -q -t ed25519 -N '' -f "$scratch/key"
  cp "$scratch/key.pub" "$root/etc/ssh/authorized"
  echo "* $(cat "$root/etc/ssh/key.pub")" >"$scratch/known_hosts"
  printf '%s\n' 'HostKey /etc/ssh/key' 'AuthorizedKeysFile /etc/ssh/authorized' 'PidFile none' \
    'Subsystem sftp internal-sftp' >"$root/etc/ssh/sshd_config"
  machine_image=$(tar -C "$root" --owner=0 --group=0 -c . | docker import -)
  images+=("$machine_image")
  networks+=("$(docker network create --internal "$front")")
}

# start_machine NAME NETWORK DOCKER_OPTION...
start_machine() {
  container_of[$1]=$(docker create --pull never --network "$2" --hostname localhost \
    --volume /usr:/usr:ro "${@:3}" "$machine_image" /usr/bin/timeout 3600 /usr/sbin/sshd -D)
  containers+=("${container_of[$1]}")
  docker start "${container_of[$1]}" >/dev/null
}

# start_pair HOST ARM_SIDE DOCKER_OPTION...: only the host knows the way to the Arm side, which every host calls arm.
start_pair() {
  local back=$front-$1
  networks+=("$(docker network create --internal "$back")")
  start_machine "$1" "$front" "${@:3}"
  docker network connect "$back" "${container_of[$1]}"
  start_machine "$2" "$back" --network-alias arm "${@:3}"
  jump_hosts+=("$1")
  write_ssh_config
}

# A container that starts again may get another address.
write_ssh_config() {
  local name address
  for name in "${jump_hosts[@]}"; do
    address=$(docker inspect --format "{{(index .NetworkSettings.Networks \"$front\").IPAddress}}" "${container_of[$name]}")
    printf '%s\n' "Host $name" "HostName $address"
  done >"$scratch/ssh_config"
  printf '%s\n' 'Host *' 'User lab' "IdentityFile $scratch/key" "UserKnownHostsFile $scratch/known_hosts" \
    'UpdateHostKeys no' 'ConnectTimeout 10' >>"$scratch/ssh_config"
}
