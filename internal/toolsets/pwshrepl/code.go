package pwshrepl

import (
	_ "embed" // for the PowerShell sources
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

//go:embed glue.ps1
var glue string

//go:embed runnable.ps1
var runnableGlue string

//go:embed mode.ps1
var modeGlue string

//go:embed job.ps1
var jobGlue string

//go:embed streams.ps1
var streamsGlue string

//go:embed filter.ps1
var filterScript string

//go:embed resources.ps1
var resourcesScript string

const (
	// glueParameters starts the block of glue.ps1 or job.ps1.
	glueParameters = "[CmdletBinding()] param([hashtable] $Call, [Management.Automation.SessionState] $Caller)\n"
	// inOwnModule runs a block where none of its names reach the user's script.
	inOwnModule = "& ([psmoduleinfo]::new($true)) "
)

// glueCall is code that gives the values to the glue, as its $Call. The glue comes with each call, so
// that a session that restarts lacks nothing. It comes as text, which only the first call has to compile.
func glueCall(values fields) string {
	const compiled = "[AppDomain]::CurrentDomain.GetData('Paddock.Glue')"
	source := pwshValue(glueParameters + runnableGlue + modeGlue + streamsGlue + glue)
	return "if (-not " + compiled + ") { [AppDomain]::CurrentDomain.SetData('Paddock.Glue', [scriptblock]::Create(" + source + ")) }\n" +
		inOwnModule + "(" + compiled + ") " + pwshValue(values) + " $ExecutionContext.SessionState"
}

// jobCall is the command of a background process. It gives the values to job.ps1, as its $Call.
func jobCall(values fields) string {
	functions := runnableGlue
	if values["Mode"] != "" {
		functions += modeGlue
	}
	return inOwnModule + "{\n" + glueParameters + functions + jobGlue + "} " + pwshValue(values) + " $ExecutionContext.SessionState"
}

// scriptCallOf is code that runs a script with the values as its parameters.
func scriptCallOf(script string, values fields) string {
	return fmt.Sprintf("$values = %s\n& {\n%s} @values", pwshValue(values), script)
}

// isPlain reports whether text is lines of printable ASCII, in which only ' has a meaning between single quotes.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' || (r < ' ' && r != '\n') })
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// pwshValue is an expression for a value. Text that is not plain goes as base64, which no kind of
// quote or line end can alter; ConvertFrom-Json would make dates of some.
func pwshValue(value any) string {
	var items []string
	switch v := value.(type) {
	case string:
		if isPlain(v) {
			return singleQuoted(v)
		}
		return "([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('" + base64.StdEncoding.EncodeToString([]byte(v)) + "')))"
	case bool:
		return "$" + strconv.FormatBool(v)
	case int:
		return "(" + strconv.Itoa(v) + ")"
	case float64:
		return "(" + strconv.FormatFloat(v, 'f', -1, 64) + ")"
	case json.Number:
		return "(" + v.String() + ")"
	case []string:
		for _, item := range v {
			items = append(items, pwshValue(item))
		}
		return "@(" + strings.Join(items, ";") + ")"
	case []any:
		for _, item := range v {
			items = append(items, ","+pwshValue(item)) // The comma keeps an inner list whole.
		}
		return "@(" + strings.Join(items, ";") + ")"
	case fields:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, pwshValue(key)+"="+pwshValue(v[key]))
		}
		return "@{" + strings.Join(items, ";") + "}"
	}
	return "$null"
}

// commandLine words a mode's call for people. It is never run.
func commandLine(mode, script string, kwargs fields) string {
	if strings.TrimSpace(script) != "" {
		mode += " -Script {" + script + "}"
	}
	for _, name := range slices.Sorted(maps.Keys(kwargs)) {
		mode += " -" + name + " " + readableValue(kwargs[name])
	}
	return mode
}

// readableValue writes a JSON value as a person would in PowerShell.
func readableValue(value any) string {
	var items []string
	switch v := value.(type) {
	case string:
		return singleQuoted(v)
	case []any:
		for _, item := range v {
			items = append(items, readableValue(item))
		}
		return "@(" + strings.Join(items, ", ") + ")"
	case fields:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, key+" = "+readableValue(v[key]))
		}
		return "@{ " + strings.Join(items, "; ") + " }"
	}
	return strings.Trim(pwshValue(value), "()")
}
