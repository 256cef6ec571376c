package mcpserver

import (
	"context"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
)

// upTool declares up. Its wait_s, keep and host are those of the other tools.
func (t tools) upTool(wait, keep, host mcptool.Param) mcptool.Tool {
	return mcptool.Tool{
		Name: "up", Title: "Start services", Effect: mcptool.Destructive, Call: t.up,
		Description: "Start a project's services from its process-compose.yaml or Procfile, each as a session of its name, and wait until all are ready. " +
			"Again: starts only what is missing or changed. stop id=* ends them.",
		Params: []mcptool.Param{
			{Name: "file", Help: "Default: the first found in cwd"},
			{Name: "only", Kind: mcptool.Texts, Help: "These services and their dependencies"},
			{Name: "cwd"},
			{Name: "env", Kind: mcptool.TextMap, Help: "Variables to add"},
			wait,
			keep,
			host,
		},
	}
}

func (t tools) up(ctx context.Context, a mcptool.Arguments) (string, error) {
	reply, err := t.Up(ctx, api.UpRequest{
		Host: a.Text("host"), Cwd: a.Text("cwd"), File: a.Text("file"), Only: a.List("only"), Env: a.List("env"),
		Wait: a.Seconds("wait_s", usualWait), Keep: a.Flag("keep"),
	}, nil)
	return render.Stack(reply), err
}
