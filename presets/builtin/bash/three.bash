# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# What set -e needs in bash 3, beyond errexit.bash.

# Runs before each prompt. Apple's bash exits when a subshell fails under set -e, and runs no
# trap that could prevent it. So set -e lasts for one command only.
__pdk_contain_errexit() {
  __pdk_paused=${__pdk_paused//e/}
  __pdk_guard_exit_trap
}

# There is no BASHPID, so a child tells whether this is the shell itself.
__pdk_is_fatal() {
  [[ -o errexit && $BASH_SUBSHELL == 0 ]] || builtin return 1
  [[ $(\builtin exec /bin/sh -c 'echo $PPID') == "$$" ]] || builtin return 1
  if [[ ${FUNCNAME[1]-} == source && ${BASH_SOURCE[1]-} != "${__pdk_file-}" ]]; then __pdk_abort_sourced_file; fi
}

# A failure in a sourced file is fatal even in ". file || other", where a mere return would
# count as handled. Only an interrupt gets past that.
__pdk_abort_sourced_file() {
  __pdk_cut_short=${__pdk_cut_short:-$__pdk_failure}
  if [[ -z $(\builtin trap -p INT) ]]; then builtin command kill -INT $$; fi
}

# When an error of syntax or expansion ends the shell, any EXIT trap makes it exit with the
# status of the command before. So the hook sets none, and adds a check to the user's.
__pdk_guard_exit_trap() {
  builtin local listed words
  listed=$(\builtin trap -p EXIT)
  [[ $listed == "trap -- '"[!\']* && $listed != *__pdk_* ]] || builtin return 0
  builtin eval "words=($listed)" # The words are trap, --, the command and EXIT.
  builtin trap -- '{ __pdk_recover_status "$?" "$BASH_COMMAND" && \builtin :; } 2>/dev/null; '"${words[2]}"'
    { \builtin exit "$__pdk_failure"; } 2>/dev/null' EXIT
}

# Takes the last status and the running command. Under set -e, only "exit" ends the shell with success.
__pdk_recover_status() {
  __pdk_failure=$1
  if [[ ${BASH_VERSINFO[0]} == 3 && $1 == 0 && -o errexit && " $2 " != *[\ \\]exit\ * ]]; then __pdk_failure=1; fi
  builtin return "$__pdk_failure"
}
