# shellcheck shell=bash
# Checks that a program will start on an old machine with nothing installed.

# check_portable GLIBC FILE: says what FILE needs beyond that glibc and libgcc, and then fails.
check_portable() {
  local glibc=$1 file=$2 facts need problems=()
  facts=$(LC_ALL=C readelf --wide --dynamic --version-info "$file") || return
  while read -r need; do
    case $need in
      GLIBC_[0-9]*) printf '%s\n' "${need#GLIBC_}" "$glibc" | sort --version-sort --check=quiet ;;
      # The systems of that glibc have the libgcc of GCC 8.
      GCC_[3-7].*) ;;
      lib[cm].so.6 | libdl.so.2 | libpthread.so.0 | librt.so.1 | libutil.so.1 | libgcc_s.so.1 | ld-linux-*) ;;
      \$ORIGIN/../lib) ;;
      *) false ;;
    esac || problems+=("$need")
  done < <(sed -nE 's/.* Name: ([^ ]+) +Flags:.*/\1/p; s/.*\((NEEDED|RPATH|RUNPATH)\).*\[(.*)\]/\2/p' <<<"$facts" | sort -u)
  ((${#problems[@]} == 0)) && return
  echo "error: $file needs more than glibc $glibc offers: ${problems[*]}" >&2
  return 1
}
