#!/bin/sh
# assemble.sh BINARIES FOLDER: lays out what the release archive holds.
set -eu

root=$(CDPATH='' cd -P "$(dirname "$0")/.." && pwd)
binaries=$1 folder=$2

mkdir -p "$folder/bin" "$folder/completions"
cp "$binaries/neutron" "$binaries/neutron-hook" "$folder/bin"
cp -R "$root/LICENSE" "$root/README.md" "$root/CHANGELOG.md" "$root/CONTRIBUTING.md" "$root/docs" "$root/revenue-engine" \
  "$root/packaging/install.sh" "$folder"
for shell in bash fish zsh; do
  "$binaries/neutron" completions $shell >"$folder/completions/$shell"
done
(cd "$root/dist" && sha256sum canisters/kernel.wasm.gz canisters/mcp.wasm.gz canisters/repository.wasm.gz \
  canisters/runner.wasm.gz apps/*.neutron) >"$folder/modules.sha256"
