package api

import "time"

// An UpRequest brings up the services that a stack file describes.
type UpRequest struct {
	// Host is the machine to start on. The client acts on it, and does not send it.
	Host string `json:"-"`
	// Cwd is where the file is looked for, relative to the client's directory.
	Cwd string `json:",omitempty"`
	// File is relative to Cwd. If it is empty, the first of the usual names is taken.
	File string `json:",omitempty"`
	// Only names the services to start. Their dependencies come too.
	Only []string `json:",omitempty"`
	// Env is NAME=VALUE, added to the client's environment.
	Env Words `json:",omitempty"`
	// Wait is the longest that the call waits. The services go on starting when it runs out.
	Wait time.Duration `json:",omitempty"`
	// Keep makes the services stay when the agent that started them has left.
	Keep bool `json:",omitempty"`
	// Foreground ignores Wait, and replies when no service is left, with an exit status.
	// After a FrameStack, a FrameService announces each service that runs, is started
	// or reset, or turns out not to start. If the call is cut off, the stack is brought
	// down. With Only, that leaves what a DownRequest with the same Only would, and the
	// reply does not wait for those services.
	Foreground bool `json:",omitempty"`
	// Whole describes every service, whatever reply_bytes is. Foreground implies it.
	Whole bool `json:",omitempty"`
}

// A DownRequest stops the services that up has started from a stack file, which need
// not exist any more. Without a File it means every stack file in Cwd, or if none of
// those has been brought up, the files that clients in Cwd have named. If there are none
// and Cwd has no stack file, the folder above is tried, within the workspace.
type DownRequest struct {
	// Host, Cwd and File are as in an UpRequest.
	Host string `json:"-"`
	Cwd  string `json:",omitempty"`
	File string `json:",omitempty"`
	// Only is as in an UpRequest, but a dependency stays if another live service needs it.
	Only []string `json:",omitempty" feature:"down-only"`
	// Grace is the time between asking a service to end and killing it. If it is nil,
	// the file's time applies, or else DefaultGrace.
	Grace *time.Duration `json:",omitempty"`
	// Whole is as in an UpRequest.
	Whole bool `json:",omitempty"`
}

// Address implements Addressed.
func (r *UpRequest) Address() (string, *string) { return r.Host, new(string) }

// Address implements Addressed.
func (r *DownRequest) Address() (string, *string) { return r.Host, new(string) }

// These frames come only in answer to a Foreground UpRequest.
const (
	FrameStack   FrameKind = 'K' // a StackReply, with every service as it is at first
	FrameService FrameKind = 'V' // a Service
)

// The states of a stack, besides Running (some services are not ready yet) and Stopped.
const (
	Ready  = "ready"
	Failed = "failed"
)

// The states of a service that has no session, besides Failed (it could not be started)
// and Stopped (its start was cancelled).
const (
	Pending = "pending"
	Skipped = "skipped"
)

// A StackReply answers an UpRequest or a DownRequest.
type StackReply struct {
	// Status.State is Ready, Failed, Running or Stopped. Exit is set for a Foreground
	// call, and when a service's end has brought the stack down.
	Status
	// File is the stack file. It is empty if down found nothing to stop.
	File string `json:"file,omitempty"`
	// EndedBy names the service whose end has brought the stack down, if one has.
	EndedBy string `json:"ended_by,omitempty"`
	// Services has dependencies before their dependants, and for down the reverse.
	// Where they do not all fit in reply_bytes, those that need attention are kept, and
	// More counts the others by their State.
	Services []Service      `json:"services"`
	More     map[string]int `json:"more,omitempty"`
}

// A Service describes one service of a stack.
type Service struct {
	// Status is its session's, with the Name. One without a session has no ID.
	Status
	// Ready means that it runs and has passed its probe or printed its line, if it has
	// either, or else that it has finished with success.
	Ready bool `json:"ready"`
	// Failed means that it has ended badly, could not start, or never became ready.
	Failed bool `json:"failed,omitempty"`
	// Unchanged means that this call left it as it was.
	Unchanged bool `json:"unchanged,omitempty"`
	// Changed means that this call has restarted it, because its settings had changed.
	// Changes has "command", "directory" and "variables", if those are among them.
	Changed bool     `json:"changed,omitempty"`
	Changes []string `json:"changes,omitempty"`
	// PortWasTaken is the port of its probe, if a process outside the service has been
	// listening there since before it started. The probe may then say nothing about it.
	PortWasTaken int `json:"port_was_taken,omitempty"`
	// ResetVariables names the variables to which a reset has given other values than up did.
	ResetVariables []string `json:"reset_variables,omitempty"`
	// Busy means that it has no probe and has used the CPU all along, so that it may still
	// be starting even if it is Ready.
	Busy bool `json:"busy,omitempty"`
	// Suspended means that a signal has frozen it. It is then not Ready.
	Suspended bool `json:"suspended,omitempty"`
	// Ports are those that it listens on, and Port is the PORT that a Procfile gave it.
	Ports []int `json:"ports,omitempty"`
	Port  int   `json:"port,omitempty"`
	// WaitsFor is what must happen before it starts. SkippedFor is what no longer can.
	WaitsFor   []Dependency `json:"waits_for,omitempty"`
	SkippedFor *Dependency  `json:"skipped_for,omitempty"`
	// Problem says why it could not start, or why it is not ready: how its probe last
	// failed, or which line it has yet to print.
	Problem string `json:"problem,omitempty"`
	// Cause is the telling part of a failed service's log.
	Cause string `json:"cause,omitempty"`
	// LogLine is the first line of the log that its latest start has written, from 1.
	LogLine int64 `json:"log_line,omitempty"`
}

// A Dependency is a condition on a service, in the words of process-compose.yaml.
type Dependency struct {
	Name      string `json:"name"`
	Condition string `json:"condition"`
}
