package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/supervisor"
)

// up replies with an api.StackReply, which is a peer's as it came if that has the stack.
func (d *daemon) up(c *call, r api.UpRequest) (any, error) {
	ctx, cancel := context.WithTimeout(c.ctx, r.Wait)
	defer cancel()
	request, err := stackRequest(c, r)
	if err != nil {
		return nil, err
	}
	launch, owner, err := d.launchAmongPeers(c, request)
	switch {
	case err != nil:
		return nil, err
	case owner != nil:
		return forward(owner, c, "up", &r, c.forwardedHeader())
	case r.Foreground:
		return d.upInForeground(c, request, launch), nil
	}
	summary := launch.Await(ctx)
	trees := examineTrees(summary.Services)
	// That has taken a while. A failure meanwhile is better told with its cause than as news.
	if later := launch.Summary(); later.Ending == nil && slices.ContainsFunc(later.Services, failsStack) {
		summary = later
	}
	for _, service := range summary.Services {
		d.tie(c.client, service)
	}
	go d.followStarts(c.client, launch, summary, c.ctx.Err() == nil)
	reply := upReply(request.Plan.File, summary)
	warnOfFormerServices(&reply.Status, launch)
	return d.withExaminedServices(c, reply, summary.Services, trees, r.Whole), nil
}

func failsStack(service stack.Report) bool { return service.State.Fails() }

func warnOfFormerServices(status *api.Status, launch *stack.Launch) {
	if len(launch.Removed) > 0 {
		addWarning(status, "disabled or no longer in the file, and left running until stop or down: "+someOf(launch.Removed))
	}
	if len(launch.ScaledAway) > 0 {
		addWarning(status, "stopped, since replicas has changed: "+someOf(launch.ScaledAway))
	}
}

// stackRequest reads the stack file as the caller would.
func stackRequest(c *call, r api.UpRequest) (stack.Request, error) {
	if c.caller.StartErr != nil {
		return stack.Request{}, c.caller.StartErr
	}
	source := plan.Source{Dir: realPath(c.caller.Path(r.Cwd)), Env: c.caller.Env, Overrides: map[string]string{}}
	if r.File != "" {
		source.File = stackPath(c, source.Dir, r.File)
	}
	for _, change := range r.Env {
		name, value, ok := strings.Cut(change, "=")
		if !ok || name == "" {
			return stack.Request{}, fmt.Errorf("env takes NAME=VALUE, not %q", change)
		}
		source.Overrides[name] = value
	}
	loaded, err := plan.Load(source)
	if err != nil {
		return stack.Request{}, err
	}
	services, err := loaded.Select(r.Only)
	caller := c.caller
	caller.Dir = realPath(caller.Dir)
	return stack.Request{
		Plan: loaded, Services: services, Only: r.Only, Caller: caller,
		Keep: r.Keep, MaxSessions: c.config.MaxSessions, Act: c.client.act,
	}, err
}

// stackPath returns the one path of the stack file, or its folder, that a caller names from
// dir. A file that is itself a link stays one, since its folder is where its services run.
func stackPath(c *call, dir, file string) string {
	caller := c.caller
	caller.Dir = dir
	path := caller.Path(file)
	if isFolder(path) {
		return realPath(path)
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// tie makes a service that has started the client's own, for linger and for news.
func (d *daemon) tie(client *client, service stack.Report) {
	if service.Session == nil {
		return
	}
	if service.OneOff {
		d.news.ExpectEnd(service.Session, service.SuccessCodes...)
	}
	client.adopt(service.Session)
}

// followStarts ties the client to the services that start after its call has ended, and
// gives it news of those that do not start, unless a reply has told it.
func (d *daemon) followStarts(client *client, launch *stack.Launch, last stack.Summary, replied bool) {
	open := map[string]bool{}
	for _, service := range last.Services {
		open[service.Name] = service.Session == nil && (service.State == stack.Pending || !replied)
	}
	for service := range launch.Starts(d.ctx, false) {
		switch {
		case !open[service.Name]:
		case service.Session != nil:
			d.tie(client, service)
		case service.State == stack.Skipped:
			client.post(service.Name, fmt.Sprintf("skipped: needs %s (%s)", service.SkippedFor.Name, service.SkippedFor.Condition))
		case service.State == stack.Failed:
			client.post(service.Name, "cannot start: "+service.Problem)
		}
	}
}

// upInForeground announces the services until none is left. It brings down what it has
// asked for if the call ends first.
func (d *daemon) upInForeground(c *call, request stack.Request, launch *stack.Launch) api.StackReply {
	file := request.Plan.File
	go launch.Await(c.ctx)
	first := launch.Summary()
	c.emitJSON(api.FrameStack, d.withServices(c, upReply(file, first), first.Services, true))
	for service := range launch.Starts(c.ctx, true) {
		d.tie(c.client, service)
		c.emitJSON(api.FrameService, describeService(c, service))
	}
	if c.ctx.Err() != nil {
		d.stacks.Down(file, stack.Stopping{Only: request.Only, Act: c.client.act})
	}
	last := launch.Summary()
	reply := upReply(file, last)
	if reply.Exit == nil {
		reply.Exit = new(foregroundExit(last))
	}
	return d.withServices(c, reply, last.Services, true)
}

// foregroundExit is the status of the first service that has failed, or else 0.
func foregroundExit(summary stack.Summary) int {
	i := slices.IndexFunc(summary.Services, failsStack)
	if i < 0 {
		return 0
	}
	if exit := summary.Services[i].Info.Status.Exit; exit != nil {
		return max(*exit, 1)
	}
	return 1
}

func (d *daemon) down(c *call, r api.DownRequest) (api.StackReply, error) {
	if r.Grace != nil && *r.Grace < 0 {
		return api.StackReply{}, errors.New("grace_s cannot be negative")
	}
	reply := api.StackReply{Status: api.Status{State: api.Stopped}}
	var ended []stack.Report
	for _, file := range d.filesToBringDown(c, r) {
		if reports := d.stacks.Down(file, stack.Stopping{Only: r.Only, Grace: r.Grace, Act: c.client.act}); len(reports) > 0 {
			reply.File, ended = file, append(ended, reports...)
		}
	}
	reply = d.withServices(c, reply, ended, r.Whole)
	if err := d.downInPeers(c, r, &reply); err != nil {
		return api.StackReply{}, err
	}
	switch {
	case reply.File != "":
	case len(r.Only) > 0:
		reply.Hint = "no service of this project runs under the name " + someOf(r.Only)
	default:
		reply.Hint = d.otherStacksHint(c)
	}
	return reply, nil
}

func (d *daemon) filesToBringDown(c *call, r api.DownRequest) []string {
	path := realPath(c.caller.Path(r.Cwd))
	if r.File != "" {
		path = stackPath(c, path, r.File)
	}
	switch {
	case r.File == "":
		return d.nearestFiles(path)
	case isFolder(path):
		return d.stacks.FilesIn(path)
	}
	return []string{path}
}

// nearestFiles returns the stack files of dir, or else of the nearest folder above it in its
// workspace. A folder with a stack file of its own is another project, and ends the search.
func (d *daemon) nearestFiles(dir string) []string {
	for top := supervisor.Workspace(dir); ; dir = filepath.Dir(dir) {
		files := d.stacks.FilesIn(dir)
		if len(files) > 0 || plan.HasFile(dir) || dir == top || dir == filepath.Dir(dir) {
			return files
		}
	}
}

// otherStacksHint names the stacks that run in the caller's workspace, if any do.
func (d *daemon) otherStacksHint(c *call) string {
	var files []string
	for _, session := range d.sup.Live() {
		if info := session.Info(); info.Stack != "" && info.Workspace == c.caller.Workspace && !slices.Contains(files, info.Stack) {
			files = append(files, info.Stack)
		}
	}
	if files == nil {
		return ""
	}
	return "name the file of a stack that runs: " + someOf(files)
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
