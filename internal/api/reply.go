package api

// A Reply is a status and some output.
type Reply struct {
	Status
	Output string `json:"output,omitempty"`
	// Omissions are what Output leaves out, in the order of their notes in it. They
	// are for clients that word the notes themselves, and are no part of --json.
	Omissions []Omission `json:"omissions,omitempty"`
	// Pictures are those of the last lines in Output that stand for one. They come only if the
	// call has a PicturesHeader.
	Pictures []Picture `json:"pictures,omitempty"`
	// Blocks has a reply for each session with something to say, if the call named several.
	Blocks []Reply `json:"sessions,omitempty"`
}

// The values of Status.State.
const (
	Running = "running"
	Input   = "input"
	Idle    = "idle"
	Done    = "done"
	Timeout = "timeout"
	Stopped = "stopped"
	Limit   = "limit"
	Exited  = "exited"
	Lost    = "lost"
)

// A Status is the first line of a reply. docs/tools.md gives each key's meaning.
type Status struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name,omitempty"`
	State     string `json:"state,omitempty"`
	Exit      *int   `json:"exit,omitempty"`
	Signal    string `json:"signal,omitempty"`
	Guessed   bool   `json:"guessed,omitempty"`
	Hidden    bool   `json:"hidden,omitempty"`
	Matched   bool   `json:"matched,omitempty"`
	MemoryMB  int64  `json:"memory_mb,omitempty"`
	Killed    int    `json:"killed,omitempty"`
	Survivors []int  `json:"survivors,omitempty"`
	Left      int    `json:"left,omitempty"`
	Restarted bool   `json:"restarted,omitempty"`
	Restarts  int    `json:"restarts,omitempty"`
	GaveUp    bool   `json:"gave_up,omitempty"`
	Omitted   int64  `json:"omitted,omitempty"`
	Dropped   int64  `json:"dropped,omitempty"`
	Cwd       string `json:"cwd,omitempty"`
	View      string `json:"view,omitempty"`
	Cursor    string `json:"cursor,omitempty"`
	URL       string `json:"url,omitempty"`
	Warning   string `json:"warning,omitempty"`
	Hint      string `json:"hint,omitempty"`
	// News is added by the client, which gathers it from all hosts.
	News string `json:"news,omitempty"`
}
