# shellcheck shell=bash
# What differs in Git Bash, which numbers processes and spells paths in its own way.

builtin read -r __pdk_pid <"/proc/$$/winpid"

__pdk_note_directory() { __pdk_pwd=$(\builtin pwd -W); }
