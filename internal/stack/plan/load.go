package plan

import "errors"

// A Source says where a stack file is, and for whom it is read.
type Source struct {
	// Dir is the caller's directory, and is absolute.
	Dir string
	// File is the stack file or its folder, absolute or from Dir. If it is empty, it is the first
	// of process-compose.yaml, process-compose.yml, Procfile.dev and Procfile in Dir.
	File string
	// Env is the caller's whole environment, as NAME=VALUE. This process's is never used.
	Env []string
	// Overrides are the variables given in the call. They win over Env and over .env.
	Overrides map[string]string
}

// Load finds the stack file, and reads and checks all of it. An error about its content
// starts with the file and line, and never holds a variable's value.
func Load(source Source) (*Plan, error) {
	return nil, errors.ErrUnsupported
}
