#!/bin/sh
# Installs the skills and, if asked, the hooks, for Claude Code. See docs/reference/agents.md.
set -eu

usage() {
  cat <<'HELP'
usage: install.sh [--dry-run] [--hooks | --no-hooks] [--settings PATH] [--uninstall]

Links each skill into ~/.claude/skills.

  --hooks          also merge the three hooks into your settings
  --no-hooks       leave your settings alone, which an install does anyway
  --settings PATH  the settings file [default: ~/.claude/settings.json]
  --uninstall      remove the links and the hooks
  --dry-run        say what would change, and change nothing
HELP
}

refuse() {
  printf 'error: %s\n\n' "$1" >&2
  usage >&2
  exit 2
}

engine=$(CDPATH='' cd -P "$(dirname "$0")" && pwd)
claude=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
settings=$claude/settings.json
dry_run='' hooks='' uninstall=''

while [ $# -gt 0 ]; do
  case $1 in
    --dry-run) dry_run=--dry-run ;;
    --hooks) hooks=yes ;;
    --no-hooks) hooks=no ;;
    --uninstall) uninstall=yes ;;
    --settings=?*) settings=${1#*=} ;;
    --settings)
      case ${2-} in '' | --*) refuse "--settings needs a path" ;; esac
      settings=$2
      shift
      ;;
    -h | --help) usage && exit ;;
    *) refuse "unknown option $1" ;;
  esac
  shift
done

# change PLANNED DONE WHAT COMMAND...
change() {
  planned=$1 made=$2 what=$3
  shift 3
  [ -n "$dry_run" ] || "$@"
  [ -n "$dry_run" ] || planned=$made
  printf '%s %s\n' "$planned" "$what"
}

link() { mkdir -p "$claude/skills" && ln -sfn "$1" "$2"; }

edit_settings() {
  # shellcheck source=find-neutron.sh
  . "$engine/find-neutron.sh"
  find_neutron "$engine/.."
  "$neutron" hook "$@" --settings="$settings" ${dry_run:+"$dry_run"}
}

# The settings come first, so that a file that does not parse stops everything.
if [ -n "$uninstall" ]; then
  [ "$hooks" = no ] || ! grep -qs 'neutron-.*\.sh' -- "$settings" || edit_settings uninstall
elif [ "$hooks" = yes ]; then
  # A guard that cannot run would block every shell command.
  echo '{"session_id":"-","hook_event_name":"PreToolUse","tool_name":"-","tool_input":{}}' |
    "$engine/hooks/neutron-wire-guard.sh"
  edit_settings install --entry-points "$engine/hooks"
fi

for skill in "$engine"/skills/*; do
  target=$claude/skills/${skill##*/}
  if [ -L "$target" ] && [ "$(readlink "$target")" = "$skill" ]; then
    if [ -n "$uninstall" ]; then
      change 'Would remove' Removed "$target" rm "$target"
    else
      printf 'Already linked %s\n' "$target"
    fi
  elif [ -n "$uninstall" ]; then
    continue
  elif [ -e "$target" ] && [ ! -L "$target" ]; then
    printf 'Skipped %s, which exists and is not a link\n' "$target"
  else
    change 'Would link' Linked "$target" link "$skill" "$target"
  fi
done

[ -n "$uninstall" ] || [ "$hooks" = yes ] || echo 'The hooks were not installed: add --hooks for them.'
