# shellcheck shell=bash
# Paddock's hook for bash 3.2 and later, read in place of ~/.bashrc.
# docs/presets.md explains the marks.
#
# Each function runs with stderr closed off, so that set -x does not trace it, and
# must work under set -eu.

__pdk_dir=$PADDOCK_HOOK_DIR
__pdk_open=$PADDOCK_HOOK_OPEN
__pdk_close=$PADDOCK_HOOK_CLOSE
__pdk_path=${PADDOCK_HOOK_PATH-}
__pdk_bare=${PADDOCK_HOOK_BARE-}
unset "${!PADDOCK_HOOK_@}"
__pdk_status=0
__pdk_ended=1
__pdk_errexit=
__pdk_prompted=
__pdk_installed=

# Marks go to the terminal itself, wherever the user has sent stdout. A redirection
# costs eight system calls, so there is none while stdout is the terminal.
__pdk_mark() {
  if [[ /dev/fd/1 -ef /dev/fd/0 ]]; then
    builtin printf '%s%s%s' "$__pdk_open" "$1" "$__pdk_close"
  else
    builtin printf '%s%s%s' "$__pdk_open" "$1" "$__pdk_close" >/dev/tty
  fi
}

# Returns the previous status, so that the code sees it in $?.
__pdk_start() {
  __pdk_ended=
  __pdk_mark T
  return "$__pdk_status"
}

__pdk_end() {
  __pdk_status=$?
  __pdk_ended=1
  __pdk_mark "E;$__pdk_status;${PWD//[[:cntrl:]]/?}"
  __pdk_install
  __pdk_installed=1
  return "$__pdk_status"
}

# First in PROMPT_COMMAND: the end of a typed command, or of interrupted code.
__pdk_before() {
  __pdk_status=$?
  if [[ -z $__pdk_ended ]]; then __pdk_mark "E;$__pdk_status;${PWD//[[:cntrl:]]/?}"; fi
  __pdk_ended=
  if [[ -z $__pdk_prompted ]]; then
    __pdk_prompted=1
    __pdk_setup
    unset HISTFILE # it has been read; what is typed here may be a secret
  fi
  __pdk_mark A
  return "$__pdk_status"
}

# Last in PROMPT_COMMAND, after any theme has set its prompt.
__pdk_after() {
  [[ -n $__pdk_installed ]] || __pdk_install
  __pdk_installed=
  local begins="\\[${__pdk_open}B$__pdk_close\\]" drawn="\\[${__pdk_open}P$__pdk_close\\]" accepted="${__pdk_open}S$__pdk_close"
  PS1=${PS1-} PS0=${PS0-}
  if [[ $PS1 != "$begins"*"$drawn" ]]; then
    PS1=${PS1//"$begins"/}
    PS1=$begins${PS1//"$drawn"/}$drawn
  fi
  if [[ $PS0 != *"$accepted"* ]]; then PS0=$accepted$PS0; fi
  if [[ -n $__pdk_errexit ]]; then
    __pdk_errexit=
    set -e
  fi
}

# Code may have replaced any of this, so it is put back after every command.
# The trigger is an alias, because a function would make declarations local, and
# it sources a file, because eval of an open quote spoils the next command.
# shellcheck disable=SC2016,SC2128,SC2178
__pdk_install() {
  local before='{ __pdk_before && :; } 2>/dev/null' after='{ __pdk_after; } 2>/dev/null'
  shopt -s expand_aliases
  alias __pdk='{ __pdk_start && :; } 2>/dev/null; builtin . "$__pdk_dir/code.bash"; { __pdk_end && :; } 2>/dev/null'
  PROMPT_COMMAND=${PROMPT_COMMAND-}
  if [[ $PROMPT_COMMAND != "$before"* ]]; then PROMPT_COMMAND=$before$'\n'${PROMPT_COMMAND//"$before"/:}; fi
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    PROMPT_COMMAND[1000]=$after
  elif [[ $PROMPT_COMMAND != *"$after" ]]; then
    PROMPT_COMMAND=${PROMPT_COMMAND//"$after"/:}$'\n'$after
  fi
  export -n PROMPT_COMMAND PS0
}

# Under set -e a failure ends the code, but not the shell: this trap returns from
# each function and from the file in turn, and lifts set -e until the next prompt.
__pdk_fails() {
  [[ $- == *e* && $BASH_SUBSHELL == 0 ]] || return 1
  ((${#FUNCNAME[@]} > 1)) && return 0
  set +e
  __pdk_errexit=1
  return 1
}

__pdk_info() {
  local name names=
  for name in $(compgen -v); do
    [[ $name == __pdk* || $name == name || $name == names || $__pdk_known == *$'\n'$name$'\n'* ]] || names="$names $name"
  done
  printf '%s\n' "version: $BASH_VERSION" "environment: ${VIRTUAL_ENV:-${CONDA_PREFIX:-none}}" \
    "variables:$names" "modules: none" "pid: $$"
}

# All that must follow .bashrc.
__pdk_setup() {
  [[ -z ${__pdk_known-} ]] || return 0
  # An environment that the call asked for outranks the one that .bashrc sets up.
  if [[ -n $__pdk_path && $PATH != "$__pdk_path":* ]]; then PATH=$__pdk_path:$PATH; fi
  HISTIGNORE=__pdk${HISTIGNORE:+:$HISTIGNORE}
  unset TMOUT
  if [[ -z $(trap -p ERR) ]]; then
    set -E
    trap '{ __pdk_status=$?; __pdk_fails && return "$__pdk_status"; } 2>/dev/null' ERR
  fi
  __pdk_install
  __pdk_known=$'\n'$(compgen -v)$'\nFUNCNAME\nPS0\nPIPESTATUS\nBASH_REMATCH\nOLDPWD\nCOLUMNS\nLINES\nHISTSIZE\nHISTFILESIZE\n'
  # Before 4.4 there is no PS0 to announce a typed command, so Enter has to.
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then __pdk_mark "H;$$"; else __pdk_mark "H;$$;enter"; fi
}

# Ctrl-C in .bashrc skips the rest of this file, so the first prompt sets up too.
__pdk_install
# shellcheck source=/dev/null
if [[ -z $__pdk_bare && -r ~/.bashrc ]]; then . ~/.bashrc; fi
__pdk_setup
