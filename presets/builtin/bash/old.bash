# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# What differs before bash 4.4, and so in macOS's 3.2. These functions replace the hook's own.
#
# There is no PS0, so a DEBUG trap marks the start of a typed command. It stands from the
# end of PROMPT_COMMAND until the next line's first command, and then gives way to the
# user's own. A line may begin with a subshell, which inherits the trap only under set -T.

__pdk_nothing=()
__pdk_armed=     # set while the trap stands
__pdk_typed=     # set when the trap has found a typed command
__pdk_functrace= # -T or +T, as the user has it
readonly __pdk_prompt_begins='${__pdk_nothing[__pdk_accepted=0]-}' __pdk_prompt_ends='${__pdk_nothing[__pdk_accepted=1]-}'

# The trap also runs for the commands in a prompt, so each prompt says when it has been expanded.
__pdk_prepare_ps0() {
  builtin local first="${PS1//"$__pdk_prompt_ends"/}" second="${PS2//"$__pdk_prompt_ends"/}"
  second=${second//"$__pdk_prompt_begins"/}
  if builtin shopt -q promptvars; then
    first=${first%"$__pdk_drawn"}$__pdk_prompt_ends$__pdk_drawn
    second=$__pdk_prompt_begins$second$__pdk_prompt_ends
  fi
  __pdk_assign "PS1=$first"
  __pdk_assign "PS2=$second"
  __pdk_read_newest_entry
  __pdk_next_entry=$((__pdk_number + 1))
}

# After "command exec" with a redirection, bash 3.2 forgets what it has to undo, and hangs.
__pdk_redirect() { builtin eval "\\exec $1"; }

__pdk_after() {
  __pdk_finish_prompt
  __pdk_top=${#FUNCNAME[@]} # What an interrupt has cut short stays in FUNCNAME for good.
  ((__pdk_version >= 400)) || __pdk_contain_errexit
  __pdk_accepted=1
  if [[ $PS1 == *"$__pdk_prompt_ends"* ]] && builtin shopt -q promptvars; then __pdk_accepted=0; fi
  __pdk_arm
  __pdk_resume
}

__pdk_arm() {
  builtin local current words give_back=
  current=$(\builtin trap -p DEBUG)
  current=${current#trap -- - DEBUG} # POSIX mode lists a trap that is not set.
  [[ $current != *__pdk_watch_line* ]] || builtin return 0
  if [[ -z $__pdk_armed ]]; then
    __pdk_functrace=+T
    if [[ -o functrace ]]; then __pdk_functrace=-T; fi
  fi
  __pdk_debug_trap=$current __pdk_armed=1 __pdk_typed=''
  builtin eval "words=($current)" # The words are trap, --, the command and DEBUG.
  # Stderr cannot be given back while it is closed off.
  if [[ -n $__pdk_redirected ]]; then give_back='__pdk_give_back_to_typed_command "$_";'; fi
  builtin set -T
  builtin trap -- '{ __pdk_watch_line "$?" "$_"; } 2>/dev/null;'"$give_back"'
    if { __pdk_is_users_turn "$_"; } 2>/dev/null; then '"${words[2]-}"'
    { \builtin : "$_"; } 2>/dev/null; fi' DEBUG
}

# Reports whether the user's DEBUG trap would run here without the hook's set -T.
__pdk_is_users_turn() {
  [[ -n $__pdk_debug_trap ]] || builtin return 1
  [[ $__pdk_functrace == -T || ($BASH_SUBSHELL == 0 && ${#FUNCNAME[@]} -le $__pdk_top) ]]
}

# Takes the last status, and runs under the user's options.
__pdk_watch_line() {
  __pdk_leave_terminal_alone
  [[ $__pdk_accepted == 1 && ${#FUNCNAME[@]} -le $__pdk_top && -z ${COMP_LINE+set}${READLINE_LINE+set} ]] || builtin return 0
  builtin local marks=
  case $BASH_COMMAND in
    __pdk_abandon*) builtin return 0 ;;
    # This is the trigger or the next prompt. A line such as a function's definition has run no command.
    __pdk_pause | __bp_precmd_invoke_cmd*) if [[ $1 == 0 ]]; then marks=$(__pdk_mark_new_entry); fi ;;
    *)
      marks=$(__pdk_mark_typed_command) || builtin return 0
      __pdk_typed=1
      ;;
  esac
  # Each part of a pipeline may get here, so the marks go in one piece. The line may have redirected every stream.
  if [[ -n $marks ]]; then builtin command printf %s "$marks" >/dev/tty; fi
  builtin set "$__pdk_functrace"
  __pdk_armed=
  builtin eval "\\builtin ${__pdk_debug_trap:-trap - DEBUG}"
}

__pdk_give_back_to_typed_command() {
  if [[ -n $__pdk_typed ]]; then __pdk_give_back_output; fi
}

# Runs in a subshell, and marks the start of the line that has entered the history, if one has.
__pdk_mark_new_entry() {
  builtin set +eu
  __pdk_read_newest_entry
  [[ $__pdk_line != __pdk && $__pdk_line != _pdk && $__pdk_number -ge $__pdk_next_entry ]] || builtin return 0
  __pdk_mark_typed_text
  __pdk_mark S
}

# Runs in a subshell, and fails if the command is not the start of a line in the foreground.
__pdk_mark_typed_command() {
  builtin set +eu
  # The mark of a job in the background could come after the next prompt.
  builtin local state='' marks
  if ((BASH_SUBSHELL > 1)); then state=$(\builtin command -p sh -c 'command -p ps -o stat= -p $$'); fi
  [[ -z $state || $state == *+* ]] || builtin return 1
  marks=$(__pdk_mark_new_entry)
  # A command that is bound to a key runs while the line editor has the terminal.
  [[ -n $marks || $(\builtin command -p stty -a </dev/tty) != *-icanon* ]] || builtin return 1
  if [[ -n $marks ]]; then builtin command printf %s "$marks"; else __pdk_mark S; fi
}

# After a DEBUG trap, bash 4 hands the terminal to the job that it ran in, even one in the
# background, and the shell then ends because it cannot read. A subshell has no other use
# for descriptor 255, through which bash does that.
__pdk_leave_terminal_alone() {
  if [[ ${BASH_VERSINFO[0]} == 4 && $BASH_SUBSHELL != 0 && -t 255 ]]; then __pdk_redirect '255>&-'; fi
}

declare -ft __pdk_arm __pdk_watch_line
