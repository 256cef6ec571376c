package api

import (
	"maps"
	"reflect"
	"slices"
	"sync"
)

// A feature is something that a daemon can do beyond protocol 1. A daemon ignores
// request fields that it does not know, so a client must check each request with
// MissingFeature before it sends it.
//
// A new request field names its feature in a tag, and nothing else has to list it:
//
//	Merge bool `json:",omitempty" feature:"merge"`
//
// A request needs the feature when the field is set, so the zero value must mean
// what the request meant before. For the same reason, a new meaning for an old field
// needs a new field that asks for it. A new operation is a feature under its own
// name, and needs a row in requestTypes. Once released, a name never changes.
// Only a preference that an older daemon may safely ignore, such as Condense, has no tag.
const featureTag = "feature"

// The features of a RunRequest that a run in the foreground can do without.
const (
	FeatureMerge       = "merge"
	FeatureDescriptors = "descriptors"
	FeatureJob         = "job"
)

// The features that the repl-mcp tools can do without. A daemon with FeatureLeaveOpen also
// sets Session.Unfinished.
const (
	FeatureLeaveOpen  = "leave-open"
	FeatureScrollback = "scrollback"
)

// requestTypes has the request of each operation, by the operation's name.
var requestTypes = map[string]reflect.Type{
	"run":        reflect.TypeFor[RunRequest](),
	"eval":       reflect.TypeFor[EvalRequest](),
	"send":       reflect.TypeFor[SendRequest](),
	"read":       reflect.TypeFor[ReadRequest](),
	"logs":       reflect.TypeFor[LogsRequest](),
	"signal":     reflect.TypeFor[SignalRequest](),
	"stop":       reflect.TypeFor[StopRequest](),
	"hangup":     reflect.TypeFor[HangUpRequest](),
	"manage":     reflect.TypeFor[ManageRequest](),
	"attach":     reflect.TypeFor[AttachRequest](),
	"list":       reflect.TypeFor[ListRequest](),
	"activation": reflect.TypeFor[ActivationRequest](),
	"news":       reflect.TypeFor[NewsRequest](),
	"up":         reflect.TypeFor[UpRequest](),
	"down":       reflect.TypeFor[DownRequest](),
}

// baseOperations are those that every daemon of protocol 1 has. The list never grows.
var baseOperations = []string{"run", "eval", "send", "read", "logs", "signal", "stop", "hangup", "manage", "attach", "list", "activation"}

// A featureField is a request's field that needs a feature when it is set.
type featureField struct {
	feature string
	index   []int // for reflect.Value.FieldByIndex
}

// featureFields has the tagged fields of each operation's request.
var featureFields = sync.OnceValue(func() map[string][]featureField {
	fields := map[string][]featureField{}
	for operation, request := range requestTypes {
		fields[operation] = findFeatureFields(request, nil)
	}
	return fields
})

func findFeatureFields(structure reflect.Type, parent []int) []featureField {
	var found []featureField
	for i := range structure.NumField() {
		field, index := structure.Field(i), slices.Concat(parent, []int{i})
		if feature := field.Tag.Get(featureTag); feature != "" {
			found = append(found, featureField{feature, index})
		}
		if field.Type.Kind() == reflect.Struct {
			found = append(found, findFeatureFields(field.Type, index)...)
		}
	}
	return found
}

// Features returns the sorted names of this build's features.
func Features() []string {
	features := map[string]bool{}
	for operation, fields := range featureFields() {
		if !slices.Contains(baseOperations, operation) {
			features[operation] = true
		}
		for _, field := range fields {
			features[field.feature] = true
		}
	}
	return slices.Sorted(maps.Keys(features))
}

// MissingFeature returns a feature that the request needs and b lacks, or "" if b
// can carry the request out. The request is the operation's struct, by value.
func (b Build) MissingFeature(operation string, request any) string {
	if !slices.Contains(baseOperations, operation) && !b.Has(operation) {
		return operation
	}
	return b.missingFieldFeature(featureFields()[operation], request)
}

func (b Build) missingFieldFeature(fields []featureField, request any) string {
	for _, field := range fields {
		if !b.Has(field.feature) && isSet(reflect.ValueOf(request).FieldByIndex(field.index)) {
			return field.feature
		}
	}
	return ""
}

// Has reports whether b has a feature.
func (b Build) Has(feature string) bool { return slices.Contains(b.Features, feature) }

// isSet takes an empty slice or map for an absent one, as omitempty does.
func isSet(value reflect.Value) bool {
	if value.Kind() == reflect.Slice || value.Kind() == reflect.Map {
		return value.Len() > 0
	}
	return !value.IsZero()
}
