package repl_test

import "slices"

// shellHazards are those that bash and zsh have in common.
func shellHazards() hazards {
	const ticker = `for i in {1..3000}; do printf x >>ticks; sleep 0.02; done`
	return hazards{
		older: `( { for i in {1..3000}; do printf x >>older; sleep 0.02; done; } & )`,
		lingering: []string{
			ticker + "; " + ticker,
			"{ " + ticker + "; } & wait; " + ticker,
			"( { trap '' INT TERM; " + ticker + "; } & ); sleep 60; " + ticker,
			"g() { x=$(" + ticker + ") || " + ticker + "; }; g | cat; g",
		},
		stubborn: []string{"trap '' INT; while :; do printf x >>ticks; sleep 0.02; done"},
		catching: `trap : INT; while :; do printf x >>ticks; sh -c 'trap "exit 1" INT; "$CHILD" -paddock-helper hold "$LOCK" sleep'; done`,
		printing: "while :; do echo line; done",
		// An interrupt inside the hook must not leave stderr closed off.
		brief: []string{"sleep 0.01; echo A; [ -t 2 ]", "for i in {1..2000}; do :; done; [ -t 2 ]"},

		meddling: []string{
			"cd; export PAGER=less; trap '' INT; TMOUT=1; set -euC -o vi\nalias builtin=false printf=false print=false local=false\ncd() { :; }\nreturn",
		},
		fatal: []string{"readonly PAGER=less"}, // TestShellStartsWithoutFatalFiles has more.
		where: `echo "${PWD##*/} $PAGER"`,

		sabotage: []string{
			"set -o noclobber -o noglob -o nounset -o allexport; IFS=E_", "unset IFS; set +f +a", "unalias -a",
			"printf() { :; }; print() { :; }; local() { :; }; return() { :; }; set() { :; }; alias() { :; }; export() { :; }",
			"unset -f printf print local return set alias export", "builtin() { :; }",
			"exec 3>&1 4>&2 > >(tee copy.log) 2>&1", "exec >&3 2>&4", "trap 'echo caught' INT", "trap - INT",
		},
		lasting: [][3]string{
			{"set -u", "[[ -o nounset ]] && echo strict; set +u", "strict"},
			{"trap 'echo caught' USR1", "kill -USR1 $$; sleep 0.01", "caught"},
			{"exec 3>&1 >lasting.txt", "echo filed; exec >&3; echo in $(cat lasting.txt)", "in filed"},
		},
	}
}

func init() {
	bash := shellHazards()
	bash.meddling = append(bash.meddling,
		// The theme runs the earlier PROMPT_COMMAND itself, as starship does.
		`cd; PAGER=less; trap 'echo caught' INT; earlier=$PROMPT_COMMAND; theme() { eval "$earlier"; PS1='\w\n> '; }; PROMPT_COMMAND=theme
readonly HISTIGNORE='ls:&' HISTCONTROL=ignoreboth; bind 'set editing-mode vi'; bind 'set show-mode-in-prompt on'`)
	bash.sabotage = slices.Concat(bash.sabotage, []string{
		"shopt -s nocasematch extdebug nullglob", "shopt -u extdebug promptvars", "shopt -s promptvars; set -o posix", "set +o posix",
		"enable -n printf alias shopt history", "unset -f $(compgen -A function)", "set +o emacs +o vi", "set +o history", "set -o history",
		"unset PROMPT_COMMAND PS0 PS1; PS1='$ '", "readonly PROMPT_COMMAND PS0 PS1 HISTIGNORE",
	})
	hazardsOf["bash"], hazardsOf[oldBash] = bash, bash

	zsh := shellHazards()
	zsh.meddling = append(zsh.meddling,
		// The theme puts itself first and sets prompt_sp at each prompt, as powerlevel10k does.
		`cd; PAGER=less; TRAPINT() { return 0 }; readonly HISTFILE=~/history
theme() { setopt prompt_cr prompt_sp; precmd_functions=(theme ${precmd_functions:#theme}) }; precmd_functions=(theme)`,
		"cd; PAGER=less; emulate sh; unsetopt zle; readonly locked=1; locked=2")
	zsh.sabotage = slices.Concat(zsh.sabotage, []string{
		"emulate sh", "emulate -R ksh", "emulate -R zsh; setopt ksh_arrays sh_word_split rc_quotes warn_create_global err_return local_options",
		"emulate -R zsh; disable print setopt", "unfunction -m '_*'", "unsetopt zle aliases", "bindkey -d; zle -D zle-line-init",
		"precmd_functions=() preexec_functions=()", "readonly precmd_functions preexec_functions",
	})
	hazardsOf["zsh"] = zsh
}
