// Package plan reads the file that describes a project's services: a Procfile or a
// process-compose.yaml, with its .env. It starts no process and opens no socket.
//
// Load gives a Plan, or says by file and line why it cannot. Plan.Select picks the services
// that a call wants, Plan.Compare says what becomes of each given what already runs, and
// AssignPorts moves those about to start past the ports in use.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// A Plan is a stack file that has been read and checked.
type Plan struct {
	// File is the absolute path of the stack file.
	File string
	// Services has each service after all that it depends on, and otherwise in the file's
	// order. The reverse is an order in which to stop them. Names are unique.
	Services []Service
}

// A Service is one session of a stack. It is plain data, with every default filled in.
type Service struct {
	// Name is the session's name. Group is the name in the file, which replicas share.
	Name, Group string
	Namespaces  []string
	// Digest is equal for two readings of a service if and only if they would run alike.
	// A port that AssignPorts has moved does not alter it, nor does being disabled.
	Digest string
	// Disabled services start only when Select is asked for them.
	Disabled bool

	Command Command
	// Env holds NAME=VALUE for each variable to set over the caller's environment, for the
	// service, its probes and its shutdown command. Precedence has been settled, and the
	// call's own variables are among them. The values may be secrets.
	Env []string
	// Port is a Procfile entry's PORT, which is in Env too, and otherwise 0.
	Port int
	// Terminal runs it on a terminal.
	Terminal bool
	// Daemon means that Command only launches the service, which counts as running after
	// Command has succeeded, until it is stopped or its Liveness probe gives up.
	Daemon bool
	// SuccessCodes are the exit codes besides 0 that count as success.
	SuccessCodes []int

	DependsOn []Dependency
	// ReadyLine, if set, is literal text. The service is ready once a line contains it.
	// It is never set together with Readiness.
	ReadyLine           string
	Readiness, Liveness *Probe

	Availability Availability
	Shutdown     Shutdown

	// unstartable is why a disabled service could not start. It matters only if it is selected.
	unstartable error
}

// A Command is Argv if that is set, and otherwise Script in Shell, as in supervisor.Spec.
// An entrypoint has a Shell too, which is that of its probes and shutdown command.
type Command struct {
	Argv          []string
	Script, Shell string
	// Dir is absolute. It need not exist yet: a dependency may make it.
	Dir string
}

// A Dependency holds a service back until the service called Name meets the Condition.
type Dependency struct {
	Name      string
	Condition Condition
}

// A Condition is what a dependency must have done. Its value is the word in the file.
type Condition string

// The conditions.
const (
	Started   Condition = "process_started"
	Completed Condition = "process_completed" // with any exit code
	Succeeded Condition = "process_completed_successfully"
	Healthy   Condition = "process_healthy"   // Readiness has passed, or Liveness if it has only that
	LogReady  Condition = "process_log_ready" // ReadyLine has been printed
)

// A Probe checks a service again and again. Exactly one of Exec and HTTP is set.
type Probe struct {
	// Exec passes by exiting with 0.
	Exec *Command
	HTTP *HTTPGet

	InitialDelay, Period, Timeout time.Duration
	// FailureThreshold is how many failures in a row make the probe give up. It is at least 1.
	FailureThreshold int
}

// An HTTPGet passes when the answer to a GET of URL has Status.
type HTTPGet struct {
	URL     string
	Headers map[string]string
	Status  int
}

// Availability says what follows the end of a service.
type Availability struct {
	Restart Restart
	// Backoff is the pause before each restart. MaxRestarts is 0 for no limit.
	Backoff     time.Duration
	MaxRestarts int
	// The whole stack is brought down when the service has failed, when it has ended for
	// good with any code, or when it is skipped because a dependency failed.
	ExitOnFailure, ExitOnEnd, ExitOnSkipped bool
}

// A Restart is a policy for starting a service again. The values are supervisor.Restart's.
type Restart string

// The policies.
const (
	Never     Restart = ""
	OnFailure Restart = "on-failure"
	Always    Restart = "always"
)

// Shutdown says how a service is asked to end. The zero value is Paddock's usual way.
type Shutdown struct {
	// Command, if set, is run in place of sending a signal.
	Command *Command
	// Keys, if set and there is no Command, are typed in place of sending a signal.
	Keys []byte
	// Signal is the number of the signal, from 1 to 31, or 0 for the usual one.
	Signal int
	// ParentOnly sends the signal to the program alone, not to its descendants.
	ParentOnly bool
	// Timeout is how long it has before it is killed, or 0 for the usual grace.
	Timeout time.Duration
}

// digest sums up how s runs. What only decides whether and when it starts is left out.
func (s Service) digest() string {
	s.Digest, s.Disabled, s.Namespaces = "", false, nil
	data, _ := json.Marshal(s) // Plain data always has a JSON form.
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
