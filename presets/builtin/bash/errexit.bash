# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Under set -e a failure ends the code or the typed line, but not the shell. A trap returns
# from each function and from the code's file in turn, and lifts set -e until the next prompt.

__pdk_cut_short= # the status of the failure that has ended a typed line, or code by an interrupt

# The trap's "return" fails where there is nothing more to return from.
__pdk_trap_failures() {
  [[ ${__pdk_error_trap-} != "trap -- '"* ]] || builtin return 0
  builtin set -E
  builtin trap '{ __pdk_failure=$?; if __pdk_is_fatal; then __pdk_repeat_failure || \builtin return "$__pdk_failure" || __pdk_spare_shell; fi; } 2>/dev/null' ERR
}

# BASH_SUBSHELL alone would not do: old versions leave it at 0 in a process substitution.
__pdk_is_fatal() { [[ -o errexit && ${BASHPID-$$} == "$$" && $BASH_SUBSHELL == 0 ]]; }

# In a trap, bash 3.2 returns the status of the command before "return", whatever its argument.
__pdk_repeat_failure() { builtin return "$__pdk_failure"; }

__pdk_spare_shell() {
  builtin set +e
  __pdk_paused=-e
  [[ -z $__pdk_triggered ]] || builtin return 0
  __pdk_cut_short=$__pdk_failure
  if ((__pdk_version >= 502)); then
    __pdk_interrupt
  elif [[ -z $(\builtin trap -p INT) ]]; then
    builtin command kill -INT $$ # Bash 3.2 and 4.4 die of it after "trap - INT" inside a trap.
  fi
}
