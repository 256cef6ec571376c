package pwshrepl

import (
	_ "embed" // for the glue
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

//go:embed glue.ps1
var glue string

// glueCall is code that gives the values to the glue, as its $Call. The glue comes
// with each call, so that a session that restarts lacks nothing.
func glueCall(values fields) string {
	return fmt.Sprintf("& ([psmoduleinfo]::new($true)) {\n%s} %s $ExecutionContext.SessionState", glue, pwshValue(values))
}

// pwshValue is an expression for a value. Text goes as base64, which no kind of
// quote or line end can alter; ConvertFrom-Json would make dates of some.
func pwshValue(value any) string {
	var items []string
	switch v := value.(type) {
	case string:
		return "([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('" + base64.StdEncoding.EncodeToString([]byte(v)) + "')))"
	case bool:
		return "$" + strconv.FormatBool(v)
	case int:
		return "(" + strconv.Itoa(v) + ")"
	case float64:
		return "(" + strconv.FormatFloat(v, 'f', -1, 64) + ")"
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
