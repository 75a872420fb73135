#!/usr/bin/env bash
# The project's tasks. Each sets up what it needs; `./x help` lists them.
set -euo pipefail

caller_dir=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/neutron
target_dir=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")
wasm=wasm32-unknown-unknown
modules=$target_dir/$wasm/canister
apps=(agent connectors notes revenue work)

say() { printf '\033[1m%s\033[0m\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}

# phase COMMAND...: says how long it took.
phase() {
  local began=$SECONDS
  "$@"
  say "$1: $((SECONDS - began)) s"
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

# need_browser PACKAGE SETTING
need_browser() {
  command -v "${!2:-$1}" >/dev/null && return
  command -v apt-get >/dev/null || die "install $1, or name its executable in $2"
  say "Installing Debian's $1"
  local install="apt-get update -qq && apt-get install -qq --no-install-recommends $1 fonts-liberation"
  if ((EUID == 0)); then DEBIAN_FRONTEND=noninteractive sh -c "$install"; else sudo sh -c "$install"; fi >&2
}

# Unpacked and not installed, since installing would start them on every interface.
need_mail_servers() {
  local root=$cache/mail-servers downloads package
  mkdir -p dist
  ln --symbolic --force --no-dereference "$root" dist/mail-servers
  [[ -f $root/.ready ]] && return
  command -v apt-get >/dev/null || die "the mail tests need Debian 12's packages, and so apt-get"
  say "Fetching Debian's Dovecot and Exim into $root"
  rm -rf "$root"
  downloads=$(mktemp --directory)
  mkdir -p "$root/usr/lib" "$downloads"/{lists,archives}/partial
  chmod a+x "$downloads"
  ln --symbolic usr/lib "$root/lib"
  local apt=(apt-get -qq -o Dir::Cache="$downloads" -o Dir::State::Lists="$downloads/lists" -o Debug::NoLocking=1)
  "${apt[@]}" update >&2
  "${apt[@]}" install --download-only --no-install-recommends dovecot-{imapd,submissiond} exim4-daemon-light >&2
  for package in "$downloads"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --directory "$root"
  done
  chmod u-s "$root/usr/sbin/exim4"
  rm -r "$downloads"
  touch "$root/.ready"
}

# produce FILE COMMAND...: COMMAND writes $draft, which replaces FILE only if it differs.
produce() {
  local file=$1 draft=$1.$$
  shift
  mkdir -p "$(dirname "$file")"
  "$@"
  if cmp --silent "$draft" "$file"; then rm "$draft"; else mv "$draft" "$file"; fi
}
gzipped() { gzip --no-name --stdout "$modules/$1.wasm" >"$draft"; }
patched() { "$target_dir/debug/patch-runner" <"$modules/$1.wasm" | gzip --no-name >"$draft"; }
packed() { "$target_dir/debug/pack-bundled" "$1" "$modules/$(basename "$1").wasm" "$draft" "${@:2}"; }
joined() { cat "$@" >"$draft"; }
copied() { cp "$1" "$draft"; }

# build_wasm [PACKAGE...]: the same selection gives the same features, and so compiles nothing twice.
# Panic messages name files, which would tie a module's hash to the machine that built it.
build_wasm() {
  need_rust
  local remap="'--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo', '--remap-path-prefix=$target_dir=target'"
  set -- neutron-{browser,kernel-canister,mcp,repository,runner} connectors notes revenue revenue-importer work "$@"
  cargo build --locked --lib --target $wasm --profile canister "${@/#/--package=}" \
    --config "target.$wasm.rustflags=[$remap]"
}

# settle DRAFT FOLDER: as `produce`, for a folder. Cargo rebuilds whatever embeds a newer file.
settle() {
  if diff --recursive --brief "$1" "$2" &>/dev/null; then rm -r "$1"; else rm -rf "$2" && mv "$1" "$2"; fi
}
vite() { node_modules/.bin/vite build --logLevel warn --emptyOutDir "$@" >&2; }

shell_files() {
  produce frontend/neutron-tools/dist/neutron.wasm copied "$modules/neutron_browser.wasm"
  node_modules/.bin/icp-bindgen --did-file candid/kernel.did --out-dir "dist/generated.$$" \
    --actor-disabled --declarations-flat --declarations-typescript --force >/dev/null
  settle "dist/generated.$$" frontend/shell/src/kernel/generated
  vite frontend/shell --outDir "$PWD/dist/shell.$$"
  settle "dist/shell.$$" dist/shell
}

# The SDK as `neutron new` gives it: one file for a page with no build step, and the npm packages.
sdk() {
  npm run --silent build --workspace neutron-tools -- --logLevel warn >&2
  produce dist/sdk/neutron-tools.js copied frontend/neutron-tools/dist/neutron-tools.js
  for name in neutron-{tools,ui}; do produce "dist/sdk/$name.tgz" npm_packed "$name"; done
}
npm_packed() { mv "dist/$(npm pack --silent --workspace "$1" --pack-destination dist)" "$draft"; }

# alone COMMAND...: waits its turn, since `icp deploy` runs one build for each canister, all at once.
alone() {
  mkdir -p dist
  until ln -s $$ dist/.lock 2>/dev/null; do
    sleep 1
    kill -0 "$(readlink dist/.lock)" 2>/dev/null || rm -f dist/.lock
  done
  "$@"
  rm dist/.lock
}

# All that needs no native program.
modules_and_shell() {
  need_rust
  phase build_wasm &
  alone phase need_node
  wait $!
  alone phase shell_files
  build_wasm neutron-kernel-module
  produce dist/canisters/kernel.wasm.gz gzipped kernel
  for name in mcp repository; do
    produce dist/canisters/$name.wasm.gz gzipped neutron_$name
  done
}
runner() {
  native patch-runner
  produce dist/canisters/runner.wasm.gz patched neutron_runner
}
canisters() {
  modules_and_shell
  runner
}

# Selecting from the whole workspace gives every build the same features, and so one set of artefacts.
native() { cargo build --locked --workspace "${@/#/--bin=}"; }

bundle() {
  need_rust
  phase native patch-runner pack-bundled &
  local tools=$!
  modules_and_shell
  phase pages
  wait $tools
  runner
  phase packages
}
pages() {
  sdk
  produce canisters/apps/revenue/ui/generated/importer.wasm copied "$modules/revenue_importer.wasm"
  for name in "${apps[@]}"; do vite --config "canisters/apps/$name/ui/vite.config.ts"; done
}
packages() {
  mkdir -p dist/descriptors
  for name in "${apps[@]}"; do
    produce "dist/apps/$name.neutron" packed "canisters/apps/$name" "dist/descriptors/$name."{json,marks}
  done
  produce dist/marks.jsonl joined dist/descriptors/*.marks
}

build() {
  bundle
  phase programs
}
programs() {
  native neutron neutron-hook
  produce dist/neutron copied "$target_dir/debug/neutron"
  produce dist/neutron-hook copied "$target_dir/debug/neutron-hook"
}

# Leaves the archive in dist/, and its unpacked folder in $release.
release_archive() {
  bundle
  cargo build --locked --profile dist --workspace --bin neutron --bin neutron-hook
  local name
  name=$("$target_dir/dist/neutron" --version | tr ' ' -)-$(uname -m)-linux
  release=$PWD/dist/$name
  rm -rf "$release"
  packaging/assemble.sh "$target_dir/dist" "$release"
  tar --create --gzip --file "$release.tar.gz" --directory dist --owner 0 --group 0 --sort name "$name"
  say "Made dist/$name.tar.gz"
}

test_apps() {
  build_wasm envoy probe rogue tally vault
  produce dist/test-apps/envoy.wasm copied "$modules/envoy.wasm"
  produce dist/test-apps/vault.wasm copied "$modules/vault.wasm"
  produce dist/canisters/rogue.wasm.gz gzipped rogue
  produce dist/test-apps/envoy.neutron packed tests/apps/envoy
  produce dist/test-apps/probe.neutron packed tests/apps/probe
  produce dist/test-apps/tally.neutron packed examples/tally
}

# Gemini CLI's optional modules would fetch and compile code of their own, and no test uses them.
need_harnesses() {
  [[ tests/harnesses/node_modules/.package-lock.json -nt tests/harnesses/package-lock.json ]] ||
    npm ci --prefix tests/harnesses --ignore-scripts --no-audit --no-fund >&2
}

need_python_client() {
  local venv=tests/harnesses/.venv
  [[ $venv/.ready -nt tests/harnesses/requirements.txt ]] && return
  python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    conda_env python-3.11 "install Python 3.11 or later, with venv" python=3.11
  python3 -m venv --clear $venv
  $venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/harnesses/requirements.txt >&2
  touch $venv/.ready
}

before_tests() {
  need_node
  # These mostly wait for the network.
  {
    phase need_harnesses
    phase need_python_client
    need_browser chromium CHROMIUM
    need_browser firefox-esr FIREFOX
    need_mail_servers
  } &
  local installing=$!
  build
  phase test_apps
  wait $installing
  rm -rf dist/test-state
  # Tests start the same large programs again and again.
  export NODE_COMPILE_CACHE=$PWD/dist/test-state/node
}
integration() { cargo test --locked --workspace --test integration "$@"; }
bench() {
  native bench
  "$target_dir/debug/bench" "$@"
}
web_tests() { node --conditions=neutron-source --test '{frontend,canisters/apps}/**/tests/**/*.test.ts'; }
browser_tests() { node_modules/.bin/playwright test --config tests/browser "$@"; }

# The lines with which Playwright, Cargo and Node name a failure.
failures_in() {
  grep --extended-regexp --after-context=2 '^ +[0-9]+\) |^ +> [0-9]+ \||^ +(. )?- waiting for|panicked at|^error|^ *not ok' "$1" |
    grep --invert-match --extended-regexp '^(--)?$' | cut --characters=-200 | sed --quiet 1,20p || true
}

# suite NAME COMMAND...: a failure is noted for the summary, and keeps no other suite from running.
suite() {
  local verdict=passed began=$SECONDS
  local log=dist/test-logs/${1// /-}
  (
    set -e
    "${@:2}" 2>&1 | tee "$log"
  ) &
  wait $! || verdict=FAILED
  [[ $verdict == passed ]] || failures_in "$log" >>"$summary.causes"
  echo "$verdict  $1, in $((SECONDS - began)) s" >>"$summary"
}

# at_nice N COMMAND...: in the background, with the processor time that less nice work leaves.
at_nice() { (renice -n "$1" -p $BASHPID >/dev/null && "${@:2}") & }

other_tests() {
  suite "compiling the tests" cargo test --locked --workspace --no-run --quiet
  suite "instruction counts and the week" bench --check counts week
  suite "TypeScript tests" web_tests
  [[ $# -eq 0 ]] || at_nice 19 suite "$1" "$@"
  suite "Rust tests" cargo test --locked --workspace --no-fail-fast
  wait
}

# all_tests [COMMAND]: tests often wait, so the others run behind the browser's, and COMMAND behind both.
all_tests() {
  local summary=dist/test-summary
  mkdir -p dist/test-logs
  : >"$summary"
  : >"$summary.causes"
  at_nice 12 other_tests "$@"
  suite "browser tests" browser_tests
  wait
  cat "$summary" "$summary.causes"
  say "In all: $SECONDS s"
  ! grep --quiet FAILED "$summary"
}

# libFuzzer needs LLVM's coverage counters, which stable Rust can add.
fuzz() {
  [[ $# -gt 0 ]] || die "name a target of tests/fuzz/src/lib.rs"
  bundle
  local host flags='-Copt-level=1 -Cpasses=sancov-module -Cdebug-assertions -Coverflow-checks' option
  for option in level=4 inline-8bit-counters pc-table trace-compares; do
    flags+=" -Cllvm-args=-sanitizer-coverage-$option"
  done
  host=$(rustc --print host-tuple)
  RUSTFLAGS=$flags cargo build --locked --release --target "$host" --package neutron-fuzz \
    --features engine,libfuzzer-sys/link_libfuzzer
  mkdir -p "dist/fuzz/$1" "tests/fuzz/finds/$1"
  NEUTRON_FUZZ=$1 NEUTRON_CORPUS=dist/fuzz/$1 "$target_dir/$host/release/fuzz" "dist/fuzz/$1" \
    -max_total_time="${2:-60}" -max_len=8192 -timeout=5 -artifact_prefix="tests/fuzz/finds/$1/"
}

tool_types() { node frontend/ui/build/tool-types.ts "dist/descriptors/$1.json" >"$draft"; }

clippy() {
  cargo fmt --all --check
  cargo clippy --locked --workspace --all-targets --features neutron-fuzz/engine -- -D warnings
}

# Every Rust test but those that need canisters, or that test localnet itself.
native_tests() {
  cargo test --locked --workspace --quiet --lib --test '[!il]*' --test 'li*'
}

lint() {
  command -v shellcheck >/dev/null || conda_env shellcheck "install shellcheck" shellcheck
  clippy
  cargo clippy --locked --target $wasm --package neutron-protocol -- -D warnings
  for name in connectors revenue work; do
    produce canisters/apps/$name/ui/generated/tools.ts tool_types $name
  done
  npm run --silent lint
  find packaging revenue-engine tests/{clients,mail} -name '*.sh' -exec shellcheck --external-sources --source-path=SCRIPTDIR x .ci/run {} +
}

# Vite becomes the instance's gateway, so that pairing links name it and frames trust it.
shell() {
  [[ -f dist/neutron ]] || build
  need_node
  local port=${1:-8000}
  export NEUTRON_DIR=${NEUTRON_DIR:-dist/shell-instance} NEUTRON_READY
  exec 3< <(exec dist/neutron dev --port 0 --json "${@:2}")
  instance=$!
  trap 'kill $instance 2>/dev/null' EXIT
  read -r NEUTRON_READY <&3
  [[ $NEUTRON_READY == *shell_url* ]] || die "the instance did not start: $NEUTRON_READY"
  dist/neutron setup --gateway "http://localhost:$port" >/dev/null
  dist/neutron pair
  node_modules/.bin/vite frontend/shell --config frontend/shell/vite.dev.config.ts --port "$port" --logLevel warn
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
    before_tests
    case ${1-} in
      '') all_tests ;;
      --lint) all_tests lint ;;
      *) cargo test --locked --workspace "$@" ;;
    esac
    ;;
  check)
    need_rust
    # The programs embed what the build makes, but no native test needs it fresh.
    [[ -f dist/neutron ]] || build
    phase clippy
    phase native_tests
    ;;
  lint)
    bundle
    lint
    ;;
  browser)
    before_tests
    browser_tests "$@"
    ;;
  bench)
    build
    need_browser chromium CHROMIUM
    need_mail_servers
    command -v jq >/dev/null || conda_env jq "install jq" jq
    build_wasm meter
    produce dist/canisters/meter.wasm.gz gzipped meter
    cargo build --locked --release --package meter --bin manifest-rate
    produce dist/manifest-rate copied "$target_dir/release/manifest-rate"
    bench "$@"
    ;;
  soak)
    before_tests
    NEUTRON_SEED=${1:-$RANDOM} NEUTRON_OPERATIONS=${2:-100000} integration --profile dist soak -- --nocapture
    ;;
  fuzz) fuzz "$@" ;;
  shell) shell "$@" ;;
  record)
    before_tests
    case ${1-} in
      counts) bench --record counts ;;
      release) NEUTRON_RECORD=1 integration releases::each_releases_data ;;
      docs) NEUTRON_RECORD=1 integration -- docs::reference docs::limits ;;
      *) die "record counts, docs or release" ;;
    esac
    ;;
  dist) release_archive ;;
  install)
    release_archive
    cd "$caller_dir"
    "$release/install.sh" "$@"
    ;;
  build | canisters) $task ;;
  *)
    cat <<'HELP'
./x dev [OPTIONS]   build, then run a local instance (options: ./x dev --help)
./x shell [PORT]    run an instance whose shell follows its source (options of dev may follow PORT)
./x check           rustfmt, clippy and the native Rust tests, with no Wasm built
./x test [FILTER]   build, then run every test, or the Rust tests that match
./x test --lint     every test, and ./x lint in the time that they leave
./x browser [ARGS]  build, then run only the browser tests (ARGS are Playwright's)
./x build           build dist/neutron, which carries the canisters and the bundled apps
./x canisters       build only the canisters, into dist/
./x bench [PART]    measure the figures in docs/performance.md (--json for one object)
./x soak [SEED] [N] run N mixed operations under faults (default: any seed, 100,000)
./x fuzz TARGET [S] fuzz one parser for S seconds (default: 60)
./x record WHAT     write tests/instructions.json (counts), three reference pages (docs), or tests/releases/VERSION (release)
./x dist            build the release archive, into dist/
./x install         build it, and install it in ~/.local (options: --prefix FOLDER)
./x lint            rustfmt, clippy, Prettier, ESLint, tsc and shellcheck
HELP
    [[ $task == help || $task == --help ]]
    ;;
esac
