# Reads the user's .zshrc, and then starts the hook: see .zshenv and hook.zsh.

if [[ -n $__pdk_zdotdir ]]; then ZDOTDIR=$__pdk_zdotdir; else \builtin unset ZDOTDIR; fi
# macOS's /etc/zshrc has just put the history in ZDOTDIR.
if [[ ${HISTFILE-} == "$__pdk_dir"/* ]]; then HISTFILE=${ZDOTDIR:-$HOME}/${HISTFILE##*/}; fi

# The second block runs after an error or Ctrl-C too.
{
  if [[ -z $__pdk_bare && -n $__pdk_rcs && -r ${ZDOTDIR:-$HOME}/.zshrc ]]; then \builtin . "${ZDOTDIR:-$HOME}/.zshrc"; fi
} always {
  { __pdk_setup; } 2>/dev/null
}
