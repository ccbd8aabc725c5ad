# shellcheck shell=bash
# Completion for bash, and for zsh after `autoload -U bashcompinit && bashcompinit`. It reads the
# program's own help. Where it offers nothing, the shell completes file names.

_dualgraph() {
  local program=${COMP_WORDS[0]} typed=${COMP_WORDS[COMP_CWORD]} words=''
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help 2> /dev/null | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')"
  elif [[ $typed == -* ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2> /dev/null |
      sed -n '/^Example:/q; s/^  .\{4\}\(--[a-z-]*\).*/\1/p')
  else
    case ${COMP_WORDS[COMP_CWORD - 1]} in
      --edges) words='exact hamming none' ;;
      --method) words='auto reference' ;;
      --metric) words='slice input' ;;
      --norm) words='1 2 inf' ;;
      --boundary) words='voronoi exact' ;;
    esac
  fi
  # shellcheck disable=SC2207  # No word has a blank, and zsh has no mapfile.
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}

complete -o default -F _dualgraph dualgraph
