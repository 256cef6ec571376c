@rem Paddock's hook for cmd. docs/presets.md explains the marks.
@rem
@rem cmd has no hidden variables, so a mark's parentheses are kept as PROMPT's codes
@rem for them. The output of set then holds no mark. There are no labels here or in
@rem run.cmd, because cmd can miss them in a file without carriage returns.
@set "__pdk_open=%PADDOCK_HOOK_OPEN:(=$C%"
@set "__pdk_close=%PADDOCK_HOOK_CLOSE:~0,-2%"
@set "__pdk_close=%__pdk_close:)=$F%"
@set __pdk="%PADDOCK_HOOK_DIR%\run.cmd"
@for %%n in (DIR CACHE OPEN CLOSE PATH START CWD BARE KEEP_PAGER KEEP_GIT_PAGER KEEP_MANPAGER KEEP_PYTHONUNBUFFERED) do @set "PADDOCK_HOOK_%%n="

@rem The code is in UTF-8.
@chcp 65001 >nul
@if not defined PROMPT set "PROMPT=$P$G"
@set "__pdk_prompt=%__pdk_open%A;shared%__pdk_close%$_%PROMPT%%__pdk_open%P%__pdk_close%$_"
@set "PROMPT=%__pdk_prompt%"
@echo %__pdk_open:$C=(%H;0;enter%__pdk_close:$F=)%
