#!/usr/bin/env bash
# The project's tasks. Each sets up what it needs; `./x help` lists them.
set -euo pipefail

caller_dir=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/neutron
target_dir=${CARGO_TARGET_DIR:-$PWD/target}
wasm=wasm32-unknown-unknown

say() { printf '\033[1m%s\033[0m\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}

# conda_env NAME ADVICE PACKAGE...: puts a cached conda-forge environment first on the PATH.
conda_env() {
  local prefix=$cache/$1 advice=$2
  shift 2
  if [[ ! -f $prefix/.ready ]]; then
    command -v micromamba >/dev/null || die "$advice, or install micromamba and ./x will fetch it"
    say "Fetching $* into $prefix"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    touch "$prefix/.ready"
  fi
  PATH=$prefix/bin:$PATH
}

need_rust() {
  local minor
  minor=$(rustc --version 2>/dev/null | cut -d. -f2) || true
  if ((${minor:-0} >= 95)); then
    [[ -d $(rustc --print target-libdir --target $wasm) ]] && return
    # Once the cached toolchain exists, rustup has already been tried.
    [[ ! -f $cache/rust-1.96/.ready ]] && rustup target add $wasm >/dev/null 2>&1 && return
  fi
  conda_env rust-1.96 "install Rust 1.95 or later with the $wasm target" \
    rust=1.96.0 rust-std-$wasm=1.96.0
}

need_node() {
  local major
  major=$(node --print 'parseInt(process.versions.node)' 2>/dev/null) || true
  ((${major:-0} >= 22)) || conda_env node-22 "install Node.js 22 or later" nodejs=22
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund >&2
}

# pack CRATE FILE: gzips a built module, leaving FILE untouched if it would not change.
pack() {
  local draft=$2.$$ # `icp deploy` runs one build for each canister, all at once.
  mkdir -p "$(dirname "$2")"
  gzip --no-name --stdout "$target_dir/$wasm/canister/$1.wasm" >"$draft"
  if cmp --silent "$draft" "$2"; then rm "$draft"; else mv "$draft" "$2"; fi
}

build_wasm() {
  need_rust
  cargo build --locked --target $wasm --profile canister "${@/#/--package=}"
}

canisters() {
  build_wasm neutron-kernel neutron-mcp notes
  pack neutron_kernel dist/canisters/kernel.wasm.gz
  pack neutron_mcp dist/canisters/mcp.wasm.gz
  pack notes dist/apps/notes.wasm.gz
}

# Selecting from the whole workspace gives every build the same features, and so one set of artefacts.
build() {
  canisters
  cargo build --locked --workspace --bin neutron
  # A copy renamed into place, since the old file may be running.
  if ! cmp --silent "$target_dir/debug/neutron" dist/neutron; then
    cp "$target_dir/debug/neutron" dist/neutron.new
    mv dist/neutron.new dist/neutron
  fi
}

test_apps() {
  build_wasm probe tally
  pack probe dist/test-apps/probe.wasm.gz
  pack tally dist/test-apps/tally.wasm.gz
}

lint() {
  canisters
  need_node
  command -v shellcheck >/dev/null || conda_env shellcheck "install shellcheck" shellcheck
  cargo fmt --all --check
  cargo clippy --locked --workspace --all-targets -- -D warnings
  cargo clippy --locked --target $wasm --package neutron-protocol -- -D warnings
  npm run --silent lint
  shellcheck x .ci/run
}

task=${1:-help}
shift || true
case $task in
  dev)
    build
    neutron=$PWD/dist/neutron
    cd "$caller_dir"
    exec "$neutron" dev "$@"
    ;;
  test)
    build
    test_apps
    need_node
    cargo test --locked --workspace "$@"
    ;;
  bench)
    build
    cargo build --locked --workspace --bin bench
    "$target_dir/debug/bench" "$@"
    ;;
  build | canisters | lint) $task ;;
  *)
    cat <<'HELP'
./x dev [OPTIONS]   build, then run a local instance (options: ./x dev --help)
./x test [FILTER]   build, then run the tests
./x build           build dist/neutron, which carries the canisters
./x canisters       build only the Wasm modules, into dist/
./x bench [--json]  measure what a call costs
./x lint            rustfmt, clippy, ESLint and shellcheck
HELP
    [[ $task == help || $task == --help ]]
    ;;
esac
