# Bash completion for pping. Flags and the kinds of their values come from its help.
# shellcheck shell=bash

_pping() {
    # shellcheck disable=SC2034 # _init_completion sets all five.
    local cur prev words cword split
    _init_completion -s || return

    local help value choices
    help=$("$1" --help 2>/dev/null) || return
    value=$(awk -F '  +' -v flag="$prev" '/^  -/ {
        split($2, part, " ")
        if (index("," part[1] ",", "," flag ",")) print part[2]
    }' <<<"$help")

    case $prev in
    -i | --interface) choices="any default $(command ls /sys/class/net 2>/dev/null)" ;;
    --user) choices=$(compgen -u) ;;
    --format) choices="human machine extended flows ppviz jsonl csv binary none" ;;
    --summary-format) choices="table csv json" ;;
    --sort) choices="samples min median p95 p99 max added_median added_p95" ;;
    --group-by) choices="host subnet service flow" ;;
    --mode) choices="ts seq hybrid" ;;
    *)
        # A word that follows no flag can only be a further file of -r.
        if [[ $value == FILE* || $value == PATH || (-z $value && $cur == [!-]*) ]]; then
            _filedir
            return
        fi
        [[ $value ]] || choices=$(awk '/^  -/ { gsub(/,/, " ", $1); print $1 }' <<<"$help")
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _pping pping
