# shellcheck shell=bash disable=SC2016,SC2154
# Bash tells what was typed only through its history, both to this hook and to add-ons
# such as bash-preexec. So every typed line enters the history, and the user's HISTCONTROL
# and HISTIGNORE are applied when it has run. Where an add-on may be watching, the trigger
# enters it too, until the next prompt: the add-on would otherwise be told an old command.
#
# HISTCMD is right in PROMPT_COMMAND only since bash 5.1. Before that, typed lines are left
# alone, and Paddock takes from the keys any text that the hook does not give.

__pdk_histcontrol='' __pdk_histignore='' # the user's own
__pdk_next_entry=                         # the number that the next line gets in the history

# Sets __pdk_number and __pdk_line.
__pdk_read_newest_entry() {
  __pdk_line=$(HISTTIMEFORMAT='' \builtin history 1 2>/dev/null)
  __pdk_line=${__pdk_line#"${__pdk_line%%[0-9]*}"}
  __pdk_number=${__pdk_line%%[!0-9]*}
  __pdk_line=${__pdk_line:${#__pdk_number}+2}
}

# Runs in a subshell of PS0, when a line has entered the history.
__pdk_announce_typed_line() {
  builtin local status="$?"
  __pdk_read_newest_entry
  [[ $__pdk_line != __pdk && $__pdk_line != _pdk && $__pdk_number -ge $__pdk_next_entry ]] || builtin return 0
  # Pasted lines run one by one, with no prompt between them.
  if ((__pdk_number > __pdk_next_entry)); then
    __pdk_note_directory
    __pdk_mark "E;$status;${__pdk_pwd//[[:cntrl:]]/?}"
  fi
  __pdk_mark_typed_text
}

__pdk_mark_typed_text() {
  builtin local at
  __pdk_line=${__pdk_line//\%/%25}
  __pdk_line=${__pdk_line//$'\n'/%0A}
  __pdk_line=${__pdk_line//$'\t'/%09}
  __pdk_line=${__pdk_line//[[:cntrl:]]/?}
  for ((at = 0; at < ${#__pdk_line}; at += 1000)); do __pdk_mark "I;${__pdk_line:at:1000}"; done
}

# Enters the line that has just run again, under the user's own rules.
__pdk_filter_typed_line() {
  [[ -n $__pdk_histcontrol$__pdk_histignore && -n $__pdk_next_entry && $HISTCMD -gt $__pdk_next_entry ]] || builtin return 0
  __pdk_read_newest_entry
  builtin history -d "$__pdk_number"
  __pdk_assign "HISTCONTROL=$__pdk_histcontrol"
  __pdk_assign "HISTIGNORE=$__pdk_histignore"
  builtin history -s -- "$__pdk_line"
}

__pdk_prepare_history() {
  if [[ -n $__pdk_triggered && $HISTIGNORE != __pdk* ]]; then
    __pdk_read_newest_entry
    if [[ $__pdk_line == __pdk || $__pdk_line == _pdk ]]; then builtin history -d "$__pdk_number"; fi
  fi
  __pdk_prepare_ps0

  builtin local ignored="${HISTIGNORE#__pdk:_pdk:}"
  if ((__pdk_version >= 501)); then
    __pdk_histcontrol=${HISTCONTROL:-$__pdk_histcontrol}
    [[ -z $HISTCONTROL ]] || __pdk_assign HISTCONTROL=
    __pdk_histignore=${ignored:-$__pdk_histignore} ignored=''
    __pdk_next_entry=$HISTCMD
    __pdk_no_new_entry=([HISTCMD]='')
  fi
  __pdk_is_watched || ignored=__pdk:_pdk:$ignored
  [[ $HISTIGNORE == "$ignored" ]] || __pdk_assign "HISTIGNORE=$ignored"
}

# Reports whether anything but the hook runs around commands. If not, the trigger stays
# out of the history, which spares each eval two subshells.
__pdk_is_watched() {
  builtin local others="${__pdk_installed#"$__pdk_first_in_prompt"}"
  [[ -n $__pdk_debug_trap || $PS0 != "$__pdk_ps0" || ${others%__pdk_after} == *[![:space:]]* ]]
}

# PS0 marks a typed command's start. Its expansion sets __pdk_accepted, and starts a
# subshell only if HISTCMD has moved on since the prompt.
__pdk_prepare_ps0() {
  builtin local ours="${__pdk_open}S$__pdk_close"
  if builtin shopt -q promptvars; then
    if ((__pdk_version >= 501)); then ours='${__pdk_no_new_entry[HISTCMD]-$({ __pdk_announce_typed_line; } 2>/dev/null)}'$ours; fi
    ours='${__pdk_nothing[__pdk_accepted=1]-}'$ours
  fi
  if [[ $PS0 != "$ours"* ]]; then __pdk_assign "PS0=$ours${PS0//"$__pdk_ps0"/}"; fi
  __pdk_ps0=$ours
}
