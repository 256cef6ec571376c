package presets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/tomlfile"
)

func (p *Preset) check(file tomlfile.File) error {
	bad := func(key, format string, args ...any) error { return file.Errorf([]string{key}, format, args...) }
	switch {
	case len(p.Command) == 0 || p.Command[0] == "":
		return bad("command", `is needed: the program and its arguments, such as ["lua", "-i"]`)
	case p.Trigger == "" && p.Prompt == "":
		return bad("prompt", `is needed where there is no hook and trigger: a regular expression, such as '^> $'`)
	case strings.ContainsAny(p.Trigger, "\r\n"):
		return bad("trigger", "must be one line")
	case strings.ContainsAny(p.Extension, `/\`):
		return bad("extension", `must be the end of a file's name, such as ".lua"`)
	case !slices.IsSorted(p.InterruptMS) || (len(p.InterruptMS) > 0 && p.InterruptMS[0] < 0):
		return bad("interrupt_ms", "must be times from 0 in rising order, such as [0, 300]")
	case slices.ContainsFunc(p.Aliases, func(alias string) bool { return alias == "" || strings.ContainsAny(alias, ",:* \t\r\n") }):
		return bad("aliases", `must be words without a space, comma, colon or star, such as ["py", "python3"]`)
	case p.Doctor.Print != "" && !strings.Contains(p.Doctor.Print, "{text}"):
		return file.Errorf([]string{"doctor", "print"}, `must hold {text}, as in 'print("{text}")'`)
	}
	for key, pattern := range map[string]string{
		"prompt": p.Prompt, "continuation": p.Continuation, "frame": p.Frame, "frame_detail": p.FrameDetail,
		"bare_prompt": p.BarePrompt, "banner": p.Banner,
	} {
		if re, err := regexp.Compile(pattern); err != nil {
			return bad(key, "%w", err)
		} else if pattern != "" && re.MatchString("") {
			return bad(key, "matches an empty line, and so would match at any time")
		}
	}
	for name := range p.Env {
		if name == "" || strings.Contains(name, "=") {
			return file.Errorf([]string{"env", name}, "is not a variable's name")
		}
	}
	return nil
}
