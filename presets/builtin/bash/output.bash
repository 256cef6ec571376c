# shellcheck shell=bash disable=SC2016,SC2154
# After "exec >file" or "exec > >(tee file) 2>&1", the prompt, the trigger's echo and the
# marks would go to the file. So between commands the shell has the terminal, which is
# stdin, and the user's stdout and stderr wait in two spare descriptors.

__pdk_redirected= # set while either descriptor may be in use
__pdk_stdout=200  # Bash 3.2 cannot choose a free descriptor itself.
while [[ -e /dev/fd/$__pdk_stdout || -e /dev/fd/$((__pdk_stdout + 1)) ]]; do ((__pdk_stdout++)); done
readonly __pdk_stdout __pdk_stderr=$((__pdk_stdout + 1))

# Reports whether a descriptor is the session's terminal.
__pdk_is_terminal() { [[ /dev/fd/$1 -ef /dev/fd/0 ]]; }

# The redirections of "builtin exec" would not last, unlike those of "command exec".
__pdk_redirect() { builtin eval "\\command exec $1"; }

__pdk_take_output() {
  if __pdk_is_terminal 1 && __pdk_is_terminal 2; then
    [[ -z $__pdk_redirected || -e /dev/fd/$__pdk_stdout || -e /dev/fd/$__pdk_stderr ]] || __pdk_redirected=
    builtin return 0
  fi
  __pdk_redirected=1
  if [[ -e /dev/fd/1 ]] && ! __pdk_is_terminal 1; then __pdk_redirect "$__pdk_stdout>&1"; fi
  if [[ -e /dev/fd/2 ]] && ! __pdk_is_terminal 2; then __pdk_redirect "$__pdk_stderr>&2"; fi
  __pdk_redirect '1>&0 2>&0'
  if [[ -p /dev/fd/$__pdk_stdout || -p /dev/fd/$__pdk_stderr ]]; then __pdk_await_filters; fi
}

# A descriptor that is not the terminal has been redirected by the command itself.
__pdk_give_back_output() {
  if [[ -t 1 && -e /dev/fd/$__pdk_stdout ]]; then __pdk_redirect "1>&$__pdk_stdout $__pdk_stdout>&-"; fi
  if [[ -t 2 && -e /dev/fd/$__pdk_stderr ]]; then __pdk_redirect "2>&$__pdk_stderr $__pdk_stderr>&-"; fi
}

# Waits briefly until filters such as tee have passed on what they were given, since the
# end mark would overtake it. Only Linux shows when that is.
__pdk_await_filters() {
  builtin local IFS=' ' list="/proc/$$/task/$$/children" children child rounds=0
  if [[ ! -r $list ]]; then
    builtin command -p sleep 0.05
    builtin return 0
  fi
  builtin read -r children <"$list"
  for child in $children; do
    [[ /proc/$child/fd/0 -ef /dev/fd/$__pdk_stdout || /proc/$child/fd/0 -ef /dev/fd/$__pdk_stderr ]] || builtin continue
    while ((rounds++ < 200)) && __pdk_is_busy "$child" 2>/dev/null; do builtin command -p sleep 0.002; done
  done
}

# Reports whether a process or one of its descendants is doing anything but sleep.
__pdk_is_busy() {
  builtin local stat children child
  builtin read -r stat <"/proc/$1/stat"
  [[ ${stat##*) } == S* ]] || builtin return 0
  builtin read -r children <"/proc/$1/task/$1/children"
  for child in $children; do
    if __pdk_is_busy "$child"; then builtin return 0; fi
  done
  builtin read -r stat <"/proc/$1/stat" # A child may have woken it by ending.
  [[ ${stat##*) } != S* ]]
}

# Only a DEBUG trap runs in the shell itself ahead of a typed command. It also runs for the
# rest of PROMPT_COMMAND, so it waits until PS0 has set __pdk_accepted.
__pdk_await_typed_command() {
  __pdk_accepted=0
  builtin local current words
  current=$(\builtin trap -p DEBUG)
  current=${current#trap -- - DEBUG} # POSIX mode lists a trap that is not set.
  [[ $current != *__pdk_typed_command_starts* ]] || builtin return 0
  __pdk_debug_trap=$current
  builtin eval "words=($current)" # The words are trap, --, the command and DEBUG.
  builtin trap -- '__pdk_typed_command_starts "$_"'$'\n'"${words[2]-}" DEBUG
}

__pdk_typed_command_starts() {
  [[ ${__pdk_accepted-} == 1 ]] || builtin return 0
  __pdk_give_back_output
  builtin eval "\\builtin ${__pdk_debug_trap:-trap - DEBUG}"
}
