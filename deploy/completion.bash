# shellcheck shell=bash
# Completion for akin, akin-server and akin-train, from what their --help says.

_akin() {
  local program=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} help commands word words
  help=$("$program" --help 2>/dev/null)
  commands=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]\+\).*/\1/p' <<<"$help")
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if grep -qxF -- "$word" <<<"$commands"; then
      help+=$("$program" "$word" --help 2>/dev/null)
      commands=
      break
    fi
  done
  words=$commands
  if [[ $current == -* ]]; then
    words=$(grep -oE '^  (-[a-z],)?--[a-z-]+' <<<"$help" | grep -oE -- '--[a-z-]+' | sort -u)
  fi
  # With no match, the shell offers files.
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _akin akin akin-server akin-train
