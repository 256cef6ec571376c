package api

// An Addressed request may name a host, both outright and before a session's id.
type Addressed interface {
	// Address returns the host that is named outright, and the field that names the session.
	Address() (host string, session *string)
}

// Address implements Addressed.
func (t *Target) Address() (string, *string) { return "", &t.ID }

// Address implements Addressed.
func (r *RunRequest) Address() (string, *string) { return r.Host, &r.Name }

// Address implements Addressed.
func (r *EvalRequest) Address() (string, *string) { return r.Host, &r.Session }

// Address implements Addressed.
func (r *ListRequest) Address() (string, *string) { return r.Host, &r.ID }

// Address implements Addressed.
func (r *ReadRequest) Address() (string, *string) { return r.Host, &r.ID }

// Address implements Addressed.
func (r *LogsRequest) Address() (string, *string) { return r.Host, &r.ID }

// Address implements Addressed.
func (r *SignalRequest) Address() (string, *string) { return r.Host, &r.ID }

// Address implements Addressed.
func (r *StopRequest) Address() (string, *string) { return r.Host, &r.ID }
