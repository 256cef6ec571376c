# shellcheck shell=bash
# Paddock's hook for bash 3.2 and later, read in place of ~/.bashrc.
# docs/presets.md explains the marks.
#
# The functions are defined before .bashrc, so that its aliases cannot change them, and
# say "builtin", so that its functions cannot. Text that bash parses later says \builtin.
# shellcheck disable=SC2016

readonly __pdk_dir=$PADDOCK_HOOK_DIR __pdk_open=$PADDOCK_HOOK_OPEN __pdk_close=$PADDOCK_HOOK_CLOSE
readonly __pdk_cwd=${PADDOCK_HOOK_CWD-} __pdk_bare=${PADDOCK_HOOK_BARE-}
__pdk_path=${PADDOCK_HOOK_PATH-}
readonly __pdk_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
readonly __pdk_first_in_prompt='{ __pdk_pause; } 2>/dev/null; __pdk_before && \builtin :'
readonly __pdk_begins="\\[${__pdk_open}B$__pdk_close\\]" __pdk_drawn="\\[${__pdk_open}P$__pdk_close\\]" # around PS1
__pdk_kept=()
for __pdk_name in "${!PADDOCK_HOOK_KEEP_@}"; do __pdk_kept+=("${__pdk_name#PADDOCK_HOOK_KEEP_}=${!__pdk_name}"); done
unset "${!PADDOCK_HOOK_@}"

__pdk_status=0     # of the last command
__pdk_paused=      # "-" and the options that are lifted while the hook runs, or ""
__pdk_ended=1      # set from a command's end mark until the prompt
__pdk_announced=   # set from the prompt's first mark until the prompt
__pdk_triggered=   # set from the trigger until the prompt
__pdk_installed=   # PROMPT_COMMAND as the hook left it
__pdk_prompted=    # set from the first prompt on
__pdk_locked=      # a read-only variable that the hook needs
__pdk_top=1        # the length of FUNCNAME in a function that no other has called
__pdk_known=       # the names of the variables after .bashrc

# Stdout must be the terminal: see output.bash. "command" finds a printf even if the builtin is disabled.
__pdk_mark() { builtin command printf '%s%s%s' "$__pdk_open" "$1" "$__pdk_close"; }

# Assigns NAME=VALUE. A plain assignment to a locked variable would abort the hook.
__pdk_assign() { builtin export -n "${1?}" 2>/dev/null; }

# The shell's pid and directory as the OS knows them.
__pdk_pid=$$
__pdk_note_directory() { __pdk_pwd=$PWD; }

# shellcheck source=presets/builtin/bash/output.bash
. "$__pdk_dir/output.bash"
# shellcheck source=presets/builtin/bash/errexit.bash
. "$__pdk_dir/errexit.bash"
# shellcheck source=presets/builtin/bash/history.bash
. "$__pdk_dir/history.bash"
# shellcheck source=presets/builtin/bash/windows.bash
if [[ $OSTYPE == msys* || $OSTYPE == cygwin* ]]; then . "$__pdk_dir/windows.bash"; fi
readonly __pdk_path

# Every way into the hook begins here, with stderr closed off so that set -x shows nothing.
# It notes the status, and lifts the options that would trace or break the hook.
__pdk_pause() {
  __pdk_given=$?
  # A theme that wraps PROMPT_COMMAND calls the hook a second time, with a status of its own.
  if [[ -z ${__pdk_paused-} || ${#FUNCNAME[@]} -le $__pdk_top ]]; then __pdk_status=$__pdk_given; fi
  __pdk_paused=${__pdk_paused:--}
  [[ $- != *[aeuvx]* ]] || __pdk_lift_options
}

__pdk_restore_builtins() {
  unset -f builtin
  builtin enable . alias command eval exec export history local read return set shopt trap unset
}

__pdk_lift_options() {
  __pdk_restore_builtins
  if [[ -o allexport ]]; then __pdk_paused+=a; fi
  if [[ -o errexit ]]; then __pdk_paused+=e; fi
  if [[ -o nounset ]]; then __pdk_paused+=u; fi
  if [[ -o verbose ]]; then __pdk_paused+=v; fi
  if [[ -o xtrace ]]; then __pdk_paused+=x; fi
  builtin set +aeuvx
}

__pdk_resume() {
  __pdk_options=${__pdk_paused:--} __pdk_paused=''
  [[ $__pdk_options == - ]] || builtin set "$__pdk_options"
}

# Returns the previous status, so that the code sees it in $?.
__pdk_start() {
  __pdk_ended='' __pdk_triggered=1 __pdk_file=$__pdk_dir/code.bash
  if [[ -n $__pdk_redirected ]]; then
    __pdk_mark T >&0
    __pdk_give_back_output
  else
    __pdk_mark T
  fi
  [[ $__pdk_paused != *x* ]] || __pdk_trace_code
  __pdk_resume
  builtin return "$__pdk_status"
}

# A trace is to begin with the code and not with the trigger, so a copy of the code sets -x.
__pdk_trace_code() {
  __pdk_paused=${__pdk_paused//x/} __pdk_file=$__pdk_dir/traced.bash
  builtin command printf '\\builtin set -x; %s\n' "$(<"$__pdk_dir/code.bash")" >|"$__pdk_file"
}

__pdk_mark_end() {
  if [[ -n $__pdk_cut_short ]]; then __pdk_status=$__pdk_cut_short __pdk_cut_short=''; fi
  __pdk_restore_builtins
  if [[ -n $__pdk_redirected ]] || ! __pdk_is_terminal 1 || ! __pdk_is_terminal 2; then __pdk_take_output; fi
  __pdk_note_directory
  __pdk_mark "E;$__pdk_status;${__pdk_pwd//[[:cntrl:]]/?}"
  __pdk_ended=1
}

__pdk_end() {
  __pdk_mark_end
  __pdk_install
  builtin return "$__pdk_status"
}

# First in PROMPT_COMMAND: the end of a typed command, or of interrupted code.
__pdk_before() {
  [[ -n $__pdk_ended ]] || __pdk_mark_end
  [[ -n $__pdk_prompted ]] || __pdk_first_prompt
  if [[ -z $__pdk_announced || ${#FUNCNAME[@]} -le $__pdk_top ]]; then
    if [[ -z $__pdk_triggered ]]; then __pdk_filter_typed_line; fi
    # ble.sh takes seconds to attach at the first prompt, and then runs PROMPT_COMMAND again.
    [[ -n $BLE_VERSION && -z $BLE_ATTACHED && ${PROMPT_COMMAND[*]} == *attach-from-PROMPT_COMMAND* ]] && builtin return "$__pdk_status"
    __pdk_mark A
    __pdk_announced=1
  fi
  builtin return "$__pdk_status"
}

__pdk_first_prompt() {
  __pdk_setup
  __pdk_prompted=1
  # The file has been read by now, and what is typed here may be a secret. Without any
  # HISTFILE, history -a would write to ~/.history.
  __pdk_assign HISTFILE=/dev/null
}

# Last in PROMPT_COMMAND, after any theme has set its prompt.
__pdk_after() {
  __pdk_finish_prompt
  [[ -z $__pdk_redirected ]] || __pdk_await_typed_command
  __pdk_resume
}

__pdk_finish_prompt() {
  __pdk_late_status=$?
  [[ -n ${__pdk_announced-} ]] || __pdk_catch_up
  # Most evals change nothing that the prompt depends on.
  __pdk_settings=$PS1$PS0$HISTCMD$HISTCONTROL$HISTIGNORE$SHELLOPTS$BASHOPTS${PROMPT_COMMAND[*]}
  [[ -n $__pdk_triggered && $HISTIGNORE == __pdk:* && $__pdk_settings == "$__pdk_prepared_for" ]] || __pdk_prepare_prompt
  __pdk_ended='' __pdk_announced='' __pdk_triggered=''
}

# A typed command has replaced the start of PROMPT_COMMAND.
__pdk_catch_up() {
  { __pdk_pause; } 2>/dev/null
  __pdk_status=$__pdk_late_status
  __pdk_before
}

__pdk_prepare_prompt() {
  __pdk_install
  builtin local text
  if [[ $PS1 != "$__pdk_begins"*"$__pdk_drawn" ]]; then
    text=${PS1//"$__pdk_begins"/}
    text=${text//"$__pdk_drawn"/}
    __pdk_assign "PS1=$__pdk_begins$text$__pdk_drawn"
  fi
  __pdk_prepare_history
  __pdk_restore_interrupt
  [[ -o emacs || -o vi ]] || builtin set -o emacs # Only a line editor reads the key that drops a line.
  __pdk_prepared_for=$PS1$PS0$HISTCMD$HISTCONTROL$HISTIGNORE$SHELLOPTS$BASHOPTS${PROMPT_COMMAND[*]}
}

# Code may have replaced any of this, so it is put back after every command.
# The trigger is an alias, because a function would make declarations local, and
# it sources a file, because eval of an open quote spoils the next command.
# An interrupt that bash has left pending at the prompt costs the next line its first character.
__pdk_install() {
  builtin shopt -s expand_aliases
  builtin alias _pdk=__pdk __pdk='{ __pdk_pause; } 2>/dev/null; __pdk_start && \builtin :; \builtin . "$__pdk_file"; { __pdk_pause; } 2>/dev/null; __pdk_end && \builtin :'
  [[ -n $__pdk_installed && ${PROMPT_COMMAND[*]} == "$__pdk_installed" ]] || __pdk_install_prompt_command
  builtin export -n PROMPT_COMMAND PS0
}

__pdk_install_prompt_command() {
  # An error would abort the hook, so a locked PROMPT_COMMAND is left as it is.
  if __pdk_assign "PROMPT_COMMAND=${PROMPT_COMMAND[0]}"; then __pdk_surround_prompt_command; fi
  __pdk_installed=${PROMPT_COMMAND[*]}
}

# The hook goes first and last, except that bash-preexec stays outside it: that would take
# the hook for a typed command, and tell its add-ons the last one in the history.
# shellcheck disable=SC2128,SC2178,SC2179
__pdk_surround_prompt_command() {
  builtin local before="$__pdk_first_in_prompt" after=__pdk_after
  builtin local newline=$'\n' first='' last='' text="$PROMPT_COMMAND" part
  text=${text//"$before$newline"/}
  text=${text//"$newline$after"/}
  if [[ $text == __bp_precmd_invoke_cmd*"$newline"* ]]; then
    first=${text%%"$newline"*}$newline
    text=${text#"$first"}
  fi
  if [[ $text == *"$newline"__bp_interactive_mode ]]; then
    last=__bp_interactive_mode
    text=${text%"$newline$last"}
  fi
  text=$first$before$newline${text//"$before"/:}
  if ((__pdk_version < 501)); then
    PROMPT_COMMAND=$text$newline$after${last:+$newline$last}
    builtin return
  fi
  # An element of its own outlives an assignment to PROMPT_COMMAND.
  builtin local -a parts outer
  PROMPT_COMMAND[0]=$text
  for part in "${PROMPT_COMMAND[@]}"; do
    case $part in
      "$after") ;;
      __bp_interactive_mode | __bp_install*) outer+=("$part") ;;
      *) parts+=("$part") ;;
    esac
  done
  PROMPT_COMMAND=("${parts[@]}" "$after" "${outer[@]}" ${last:+"$last"})
}

# Bash may be in the middle of parsing a command when the key comes, and then takes nothing
# but a simple command. ble.sh replaces the line editor, and has keymaps of its own.
__pdk_bind_abandon_key() {
  builtin local keymap
  if [[ -n ${BLE_VERSION-} ]]; then
    for keymap in emacs vi_imap vi_nmap; do ble-bind -m "$keymap" -f 'C-^' discard-line; done
    builtin return 0
  fi
  for keymap in emacs vi-insert vi-command; do
    builtin bind -m "$keymap" -x '"\C-^": __pdk_abandon 2>/dev/null' 2>/dev/null
  done
}

# The preset's abandon key.
__pdk_abandon() {
  builtin command printf '%s^C' "${READLINE_LINE-}" >&0 # Bash has erased it.
  builtin unset READLINE_LINE READLINE_POINT READLINE_MARK
  __pdk_interrupt
}

# Only an interrupt makes bash forget the earlier lines of an unfinished command, or the rest
# of a typed line, so a trap of it is lifted until the next prompt.
__pdk_interrupt() {
  __pdk_interrupt_trap=$(\builtin trap -p INT)
  builtin trap - INT
  builtin command kill -INT $$
}

__pdk_restore_interrupt() {
  if [[ -n $__pdk_interrupt_trap ]]; then builtin eval "\\builtin $__pdk_interrupt_trap"; fi
  __pdk_interrupt_trap=
}

__pdk_info() {
  builtin local IFS=$'\n' __pdk_name __pdk_names=
  for __pdk_name in $(\builtin compgen -v); do
    [[ $__pdk_name == __pdk* || $__pdk_known == *$'\n'$__pdk_name$'\n'* ]] || __pdk_names+=" $__pdk_name"
  done
  builtin command printf '%s\n' "version: $BASH_VERSION" "environment: ${VIRTUAL_ENV:-${CONDA_PREFIX:-none}}" \
    "variables:$__pdk_names" "modules: none" "pid: $__pdk_pid"
}

# Undoes what .bashrc must not decide, and names in __pdk_locked a variable that prevents that.
__pdk_overrule_bashrc() {
  builtin local setting
  for setting in "PROMPT_COMMAND=${PROMPT_COMMAND[0]}" "PS1=$PS1" "PS0=$PS0"; do
    __pdk_assign "$setting" || __pdk_locked=${setting%%=*}
  done
  if [[ ${HISTFILE:-/dev/null} != /dev/null ]]; then __pdk_assign "HISTFILE=$HISTFILE" || __pdk_locked=HISTFILE; fi
  if [[ ${TMOUT:-0} != 0 ]]; then builtin unset TMOUT 2>/dev/null || __pdk_locked=TMOUT; fi
  # An environment that the call asked for outranks the one that .bashrc sets up.
  if [[ -n $__pdk_path && $PATH != "$__pdk_path":* ]]; then __pdk_kept+=("PATH=$__pdk_path:$PATH"); fi
  for setting in "${__pdk_kept[@]}"; do
    __pdk_name=${setting%%=*}
    [[ ${!__pdk_name} == "${setting#*=}" ]] || builtin export "${setting?}" 2>/dev/null || __pdk_locked=$__pdk_name
  done
  [[ -z $__pdk_cwd || . -ef $__pdk_cwd ]] || builtin cd -- "$__pdk_cwd" || builtin :
  builtin trap - INT # A timeout could otherwise only restart the shell.
}

# All that must follow .bashrc.
__pdk_setup() {
  [[ -z $__pdk_known ]] || builtin return 0
  __pdk_take_output
  __pdk_overrule_bashrc
  if [[ -n $__pdk_locked && -z $__pdk_bare ]]; then
    __pdk_mark "X;$__pdk_locked is read-only"
    __pdk_known=none
    builtin return
  fi
  __pdk_trap_failures
  builtin shopt -s cmdhist lithist # The history then has a command of several lines as it was typed.
  __pdk_bind_abandon_key
  __pdk_install
  __pdk_known=$'\n'$(\builtin compgen -v)$'\nFUNCNAME\nHISTIGNORE\nPIPESTATUS\nBASH_REMATCH\nOLDPWD\nCOLUMNS\nLINES\nHISTSIZE\nHISTFILESIZE\n'
  __pdk_mark "H;$__pdk_pid"
}

# shellcheck source=presets/builtin/bash/old.bash
if ((__pdk_version < 404)); then . "$__pdk_dir/old.bash"; fi
# shellcheck source=presets/builtin/bash/three.bash
if ((__pdk_version < 400)); then . "$__pdk_dir/three.bash"; fi

# These must see the DEBUG trap, which bash hides from other functions.
declare -ft __pdk_after __pdk_await_typed_command __pdk_typed_command_starts
# shellcheck disable=SC2046
readonly -f $(compgen -A function __pdk_)

# Ctrl-C in .bashrc skips the rest of this file, so the first prompt sets up too.
__pdk_install
# shellcheck source=/dev/null
if [[ -z $__pdk_bare && -r ~/.bashrc ]]; then . ~/.bashrc; fi
{ __pdk_pause; } 2>/dev/null
__pdk_debug_trap=$(\builtin trap -p DEBUG) __pdk_error_trap=$(\builtin trap -p ERR) # A function would see neither.
__pdk_status=0
__pdk_setup
