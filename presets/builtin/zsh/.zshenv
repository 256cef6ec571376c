# Zsh reads this file and .zshrc because ZDOTDIR names their folder. Each reads the
# user's own file, with the user's own ZDOTDIR.

typeset -gr __pdk_dir=$PADDOCK_HOOK_DIR __pdk_open=$PADDOCK_HOOK_OPEN __pdk_close=$PADDOCK_HOOK_CLOSE
typeset -gr __pdk_path=${PADDOCK_HOOK_PATH-} __pdk_cwd=${PADDOCK_HOOK_CWD-} __pdk_bare=${PADDOCK_HOOK_BARE-}
typeset -gA __pdk_kept
for __pdk_name in ${(k)parameters[(I)PADDOCK_HOOK_KEEP_*]}; do __pdk_kept[${__pdk_name#PADDOCK_HOOK_KEEP_}]=${(P)__pdk_name}; done
if [[ -n ${PADDOCK_HOOK_OLD_ZDOTDIR-} ]]; then ZDOTDIR=$PADDOCK_HOOK_OLD_ZDOTDIR; else unset ZDOTDIR; fi
unset -m 'PADDOCK_HOOK_*'

__pdk_status=0   # of the last command
__pdk_running=   # "code" or "typed", until the end mark
__pdk_ended=     # set from the end of the trigger until the prompt
__pdk_announced= # set from the prompt's first mark until the prompt is drawn
__pdk_errexit=   # the status of a failure for which set -e is lifted
__pdk_stdout=    # the descriptor in which a redirected stdout waits
. "$__pdk_dir/hook.zsh"

# Powerlevel10k's wizard would take the terminal at the first prompt, and read the trigger.
POWERLEVEL9K_DISABLE_CONFIGURATION_WIZARD=true

# Zsh parses the block as a whole, so the user's aliases and options cannot change it.
{
  if [[ -z $__pdk_bare && -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then . "${ZDOTDIR:-$HOME}/.zshenv"; fi
} always {
  __pdk_zdotdir=${ZDOTDIR-} __pdk_rcs=
  if [[ -o rcs ]]; then __pdk_rcs=1; fi
  ZDOTDIR=$__pdk_dir
  builtin setopt rcs
}
