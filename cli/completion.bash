# Bash completion for conform. Load it with: source <(conform completion)

_conform() {
  # Bash breaks words at colons, so they are taken from the line itself.
  local words program=$1 choices=""
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}_"
  local word=${words[-1]%_} flag=${words[-2]} command=check
  ((${#words[@]} < 3)) || [[ ${words[1]} == -* ]] || command=${words[1]}

  case $flag in
    --op) choices="core $("$program" list --no-torch | sed 's/ .*//; p; s/\.[^.]*$//' | sort -u)" ;;
    --subject | --reference)
      choices="metaops oracle onnx $(echo torch-{cpu,cuda,meta,fake,symbolic,decomp,aot,inductor})" ;;
    --dtype) choices="bool uint8 bfloat16 $(echo int{8,16,32,64} float{16,32,64} complex{64,128})" ;;
    --fail-on) choices="high medium low" ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | grep -oE -- '^ +(-h,)?--[a-z-]+' | grep -oE -- '--.*')
      elif ((${#words[@]} == 2)); then
        choices=$("$program" --help | sed -n '/^Subcommands/,$ s/^  \([a-z]\+\) .*/\1/p')
      fi
      ;;
  esac

  COMPREPLY=()
  local choice typed=""
  [[ $COMP_WORDBREAKS != *:* ]] || typed=${word%"${word##*:}"}
  for choice in $choices; do
    [[ $choice != "$word"* ]] || COMPREPLY+=("${choice#"$typed"}")
  done
}

complete -o default -F _conform conform
