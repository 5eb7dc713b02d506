# shellcheck shell=bash
# The pinned toolchain of the bundles: the oldest Rust that we support, on an old glibc.
# shellcheck source=ci/lib/conda.sh
. "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

readonly oldest_glibc=2.28

finish_toolchain() {
  # conda's gcc writes its own folder into the run path of all that it links.
  sed -i 's/%{!static:-rpath [^}]*}//' "$1"/lib/gcc/*/*/specs
  local package
  package=$(jq -r .link.source "$1"/conda-meta/cargo-nextest-*.json)
  cp -r "$package/info/licenses" "$1/share/doc/cargo-nextest"
}

# Prints the toolchain's folder.
toolchain() {
  local rust
  rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "${BASH_SOURCE[0]}")/../../Cargo.toml").0
  conda_set toolchain finish_toolchain \
    "rust=$rust" "rust-std-aarch64-unknown-linux-gnu=$rust" cargo-nextest=0.9.132 \
    gcc_impl_linux-64=15.2 gcc_impl_linux-aarch64=15.2 \
    "sysroot_linux-64=$oldest_glibc" "sysroot_linux-aarch64=$oldest_glibc"
}

# use_toolchain FOLDER: makes cargo build with it, for either architecture.
use_toolchain() {
  local arch tools
  export PATH=$1/bin:$PATH RUSTC=$1/bin/rustc
  # The caller's flags, such as target-cpu=native, must not reach a bundle. These replace them all.
  export CARGO_ENCODED_RUSTFLAGS=--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo
  unset CFLAGS
  for arch in x86_64 aarch64; do
    tools=$1/bin/$arch-conda-linux-gnu
    export "CARGO_TARGET_${arch^^}_UNKNOWN_LINUX_GNU_LINKER=$tools-gcc" \
      "CC_${arch}_unknown_linux_gnu=$tools-gcc" "AR_${arch}_unknown_linux_gnu=$tools-ar"
  done
}
