# shellcheck shell=bash disable=SC2154
# What differs in Git Bash, MSYS2 and Cygwin, which number processes and spell paths in their own way.

builtin read -r __pdk_pid <"/proc/$$/winpid"

# An environment's folders come as Windows lists them: C:\one;C:\two.
if [[ -n $__pdk_path ]]; then __pdk_path=$(/usr/bin/cygpath --unix --path -- "$__pdk_path"); fi

__pdk_noted_directory= # the PWD that __pdk_pwd stands for

# The answer goes through a file, because a subshell is slow here. Cygwin has no pwd -W.
__pdk_note_directory() {
  [[ $PWD != "$__pdk_noted_directory" ]] || builtin return 0
  { builtin pwd -W || /usr/bin/cygpath --windows --absolute .; } 2>/dev/null >|"$__pdk_dir/directory"
  IFS='' builtin read -r __pdk_pwd 2>/dev/null <"$__pdk_dir/directory"
  __pdk_pwd=${__pdk_pwd//\//\\} __pdk_noted_directory=$PWD
}

# Here /dev/fd/1 and /dev/fd/0 are never the same file, even on one console.
__pdk_is_terminal() { [[ -t $1 ]]; }
