# Paddock's hook for zsh. docs/presets.md explains the marks.
#
# This file only defines functions. It is read before the user's files, so that their
# aliases cannot change it, and again if code removes the functions. A function either
# begins with "emulate -L zsh", or sets options for the shell and must work under any.
# Each way in has stderr closed off, so that set -x does not trace it.

# Marks go to the terminal itself, wherever the user has sent stdout.
__pdk_mark() {
  builtin emulate -L zsh
  builtin print -rn -- "$__pdk_open${1//[[:cntrl:]]/ }$__pdk_close" >/dev/tty
}

# The trigger lifts set -x, so that a trace begins with the code. A copy of the code sets it again.
__pdk_begin_code() {
  __pdk_running=code __pdk_ended= __pdk_file=$__pdk_dir/code.zsh
  __pdk_mark T
  [[ -z ${__pdk_stdout-} ]] || __pdk_give_back_output
  if [[ -o xtrace ]]; then
    __pdk_file=$__pdk_dir/traced.zsh
    builtin print -r -- "\\builtin setopt xtrace; $(<"$__pdk_dir/code.zsh")" >|"$__pdk_file"
  fi
}

# Lets the code, and later a theme, see the last status in $?.
__pdk_last_status() { builtin return "${__pdk_status:-0}"; }

__pdk_end() {
  if ((${+functions[builtin]})); then unfunction builtin; fi
  builtin enable alias bindkey emulate exec kill local print return setopt trap typeset zle .
  __pdk_status=${__pdk_errexit:-$1}
  if [[ -n ${__pdk_running-} ]]; then
    [[ -t 1 ]] || __pdk_take_output
    __pdk_await_filters
    __pdk_mark "E;$__pdk_status;${PWD-}"
  fi
  __pdk_running=
  __pdk_install
}

# Between commands stdout is the terminal, whatever "exec >file" has made it. Themes print
# there, and the title that they set holds the trigger.
__pdk_take_output() {
  builtin emulate -L zsh
  [[ -e /dev/fd/1 && -z $__pdk_stdout ]] || builtin return 0
  exec {__pdk_stdout}>&1
  exec >/dev/tty
}

__pdk_give_back_output() {
  builtin emulate -L zsh
  exec >&$__pdk_stdout
  exec {__pdk_stdout}>&-
  __pdk_stdout=
}

# Waits briefly until filters, as in "exec > >(tee log)", have passed on what they were
# given, since the end mark would overtake it. Only Linux shows when that is.
__pdk_await_filters() {
  builtin emulate -L zsh
  # Stderr is closed off here, but the shell holds it under another number.
  builtin local -a pipes
  pipes=(/dev/fd/<1->(N-p))
  (($#pipes)) || builtin return 0
  builtin local IFS=' ' list=/proc/$$/task/$$/children child pipe rounds=0
  if [[ ! -r $list ]]; then
    __pdk_sleep 0.05
    builtin return 0
  fi
  for child in $(<$list); do
    for pipe in $pipes; do
      [[ /proc/$child/fd/0 -ef $pipe ]] || builtin continue
      while ((rounds++ < 200)) && __pdk_is_busy $child; do __pdk_sleep 0.002; done
    done
  done
  builtin return 0
}

__pdk_sleep() { command -p sleep $1; }

# Reports whether a process or one of its descendants is doing anything but sleep.
__pdk_is_busy() {
  builtin local child
  [[ ${"$(</proc/$1/stat)"##*\) } == S* ]] || builtin return 0
  for child in $(</proc/$1/task/$1/children); do
    if __pdk_is_busy $child; then builtin return 0; fi
  done
  [[ ${"$(</proc/$1/stat)"##*\) } != S* ]] # A child may have woken it by ending.
}

__pdk_preexec() {
  {
    # Prompt_sp would end the output with a row of spaces, and themes set it again.
    builtin setopt no_local_options no_prompt_sp
    __pdk_shielded=
    [[ -z ${__pdk_stdout-} ]] || __pdk_give_back_output
    if [[ $3 != *__pdk_begin_code* ]]; then
      __pdk_running=typed __pdk_ended=
      __pdk_announce_typed_line "${1:-$3}"
    fi
  } 2>/dev/null
}

__pdk_announce_typed_line() {
  builtin emulate -L zsh
  builtin local at line="${${${1//\%/%25}//$'\n'/%0A}//$'\t'/%09}"
  for ((at = 1; at <= $#line; at += 1000)); do __pdk_mark "I;$line[at,at+999]"; done
  __pdk_mark S
}

__pdk_precmd() {
  {
    __pdk_status=$?
    # Code that did not reach its end was interrupted, though a loop leaves status 0 or 1.
    if [[ ${__pdk_running-} == code && $__pdk_status -le 1 ]]; then __pdk_status=130; fi
    [[ -n ${__pdk_ended-} ]] || __pdk_end "$__pdk_status"
    __pdk_ended=
    __pdk_mark A
    __pdk_announced=1
    if [[ -n ${__pdk_interrupted-} ]]; then __pdk_trap_interrupt; fi
    if [[ -n ${__pdk_errexit-} ]]; then
      __pdk_errexit=
      builtin setopt no_local_options err_exit
    fi
  } 2>/dev/null
}

# The line editor starts even if an interrupt, an error or a typed command has kept
# __pdk_precmd from its work, so this makes up for it.
__pdk_drawn() {
  {
    if [[ -z ${__pdk_announced-} && $CONTEXT == start ]]; then __pdk_precmd; fi
    __pdk_announced= __pdk_shielded=
    __pdk_mark P
  } 2>/dev/null
}

# A line that is merely refused would stay under the Up key. fc -p gives it a
# history of its own, which zsh then drops, but fails if it cannot set the variables.
__pdk_history() {
  {
    [[ $1 == __pdk$'\n' || $1 == _pdk$'\n' ]] || builtin return 0
    [[ ${parameters[HISTFILE]-}${parameters[HISTSIZE]}${parameters[SAVEHIST]} != *readonly* ]] || builtin return 1
    builtin fc -p
  } 2>/dev/null
}

# Under set -e a failure ends the code, but not the shell: this trap interrupts
# it, and lifts set -e until the next prompt.
TRAPZERR() {
  {
    builtin local __pdk_failure="$?"
    [[ -o err_exit && $ZSH_SUBSHELL == 0 ]] || builtin return 0
    __pdk_errexit=$__pdk_failure
    builtin setopt no_local_options no_err_exit
    __pdk_interrupt
    builtin return "$__pdk_failure"
  } 2>/dev/null
}

# Unlike a failing trap, a real interrupt gets past "source" and "eval".
__pdk_interrupt() {
  builtin emulate -L zsh
  builtin trap - INT
  builtin kill -INT $$
}

# Zsh skips TRAPZERR after an interrupt, and under set -e would exit. So this trap lifts
# set -e, and then leaves the interrupt to zsh until the next prompt.
__pdk_trap_interrupt() {
  builtin setopt no_local_options no_local_traps
  __pdk_interrupted=
  builtin trap '{ __pdk_pass_on_interrupt; } 2>/dev/null' INT
}

# From the code's end until the prompt is drawn, an interrupt could only harm the hook.
__pdk_pass_on_interrupt() {
  [[ -z ${__pdk_shielded-} ]] || builtin return 0
  builtin setopt no_local_options no_local_traps
  if [[ -o err_exit ]]; then
    __pdk_errexit=130
    builtin setopt no_err_exit
  fi
  __pdk_interrupted=1
  builtin trap - INT
  builtin kill -INT $$
}

# Code may have replaced any of this, so it is put back after every command.
__pdk_install() {
  builtin setopt no_local_options aliases no_prompt_sp
  [[ -o zle ]] || builtin setopt zle # Only the line editor reads the key that drops a line.
  __pdk_install_trigger
  __pdk_install_hooks
}

# The trigger is an alias, because a function would make declarations local. Zsh parses
# it under the user's options and aliases. An interrupt at the very end of one of the code's
# loops leaves a "break" pending, with which zsh would never run anything again, so the code
# runs inside a loop that takes it, and whose own end is shielded. One that is left pending at the prompt costs the trigger
# its first character.
__pdk_install_trigger() {
  builtin emulate -L zsh
  builtin local start='__pdk_begin_code; \builtin setopt no_xtrace; __pdk_last_status && \builtin :'
  builtin local read='\builtin emulate -L zsh; \builtin setopt no_aliases no_local_traps; \builtin . "$__pdk_dir/hook.zsh"'
  builtin local reload="\\builtin typeset -f + __pdk_end >/dev/null || function { $read; }"
  builtin local end='__pdk_end "$__pdk_status"; __pdk_ended=1; __pdk_last_status && \builtin :'
  builtin local code='{ \builtin . "$__pdk_file"; } always { { __pdk_shielded=1; } 2>/dev/null; }'
  builtin local run="for __pdk_name in once; do { $start; } 2>/dev/null; $code; done"
  builtin alias _pdk=__pdk __pdk="$run; { __pdk_status=\$?; $reload; $end; } 2>/dev/null"
}

__pdk_install_hooks() {
  builtin emulate -L zsh
  __pdk_is_locked precmd_functions || precmd_functions=(__pdk_precmd ${precmd_functions:#__pdk_precmd})
  __pdk_is_locked preexec_functions || preexec_functions=(${preexec_functions:#__pdk_preexec} __pdk_preexec)
  __pdk_is_locked zshaddhistory_functions || zshaddhistory_functions=(${zshaddhistory_functions:#__pdk_history} __pdk_history)
  if [[ $widgets[zle-line-init] != user:azhw:* || -z $__pdk_hooked || $+functions[azhw:zle-line-init] == 0 ]]; then
    builtin autoload -Uz add-zle-hook-widget
    add-zle-hook-widget line-init __pdk_drawn
    __pdk_hooked=1
  fi
  # The preset's abandon key. Unlike Ctrl-C, it works whatever traps are set.
  builtin local keymap
  for keymap in ${keymaps:#.safe}; do builtin bindkey -M $keymap '^^' send-break; done
  # A start-up file may begin each line in vi's command mode.
  builtin bindkey -M vicmd -s __pdk i__pdk
}

__pdk_is_locked() { [[ ${parameters[$1]-} == *readonly* ]]; }

__pdk_info() {
  builtin emulate -L zsh -o extended_glob
  builtin local -a __pdk_names
  __pdk_names=(${(k)parameters[(R)^*special*]})
  builtin print -rl -- "version: $ZSH_VERSION" "environment: ${VIRTUAL_ENV:-${CONDA_PREFIX:-none}}" \
    "variables: ${(j:, :)${(@o)${(@)__pdk_names:|__pdk_known}:#_*}}" "modules: ${(j:, :)${(f)"$(\builtin zmodload)"}}" "pid: $$"
}

# Undoes what start-up files must not decide, and names in __pdk_locked a variable that prevents that.
__pdk_overrule_start_up_files() {
  builtin emulate -L zsh
  builtin local name
  for name in precmd_functions preexec_functions zshaddhistory_functions; do
    if __pdk_is_locked $name; then __pdk_locked=$name; fi
  done
  # An environment that the call asked for outranks the one that .zshrc sets up.
  if [[ -n $__pdk_path && $PATH != "$__pdk_path":* ]]; then __pdk_kept[PATH]=$__pdk_path:$PATH; fi
  for name in ${(k)__pdk_kept}; do
    [[ ${(P)name} != "$__pdk_kept[$name]" ]] || builtin continue
    if __pdk_is_locked $name; then __pdk_locked=$name; else builtin export "$name=$__pdk_kept[$name]"; fi
  done
  if ! __pdk_is_locked TMOUT; then
    builtin unset TMOUT
  elif ((TMOUT)); then
    __pdk_locked=TMOUT
  fi
  [[ -z $__pdk_cwd || . -ef $__pdk_cwd ]] || builtin cd -- $__pdk_cwd || builtin :
}

__pdk_note_variables() {
  builtin emulate -L zsh
  __pdk_known=("${(@k)parameters}")
}

# All that must follow the start-up files.
__pdk_setup() {
  __pdk_overrule_start_up_files
  if [[ -n ${__pdk_locked-} && -z $__pdk_bare ]]; then
    __pdk_mark "X;$__pdk_locked is read-only"
    builtin return
  fi
  __pdk_trap_interrupt # With a trap of the start-up files, a timeout could only restart the shell.
  __pdk_end 0
  __pdk_note_variables
  __pdk_mark "H;$$"
}
