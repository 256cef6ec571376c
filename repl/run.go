package repl

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// noLimit is a Patience that leaves the limit to the context.
const noLimit = 100 * 365 * 24 * time.Hour

// A Result is what came of running code.
type Result struct {
	// Status says how the code ended. Its State is supervisor.Input if the code waits
	// for input instead: answer with Session.Send, and then wait for Command.
	supervisor.Status
	// Output is the clean text that the code has printed.
	Output string
	// Pictures are those that the code has shown, oldest first. Output has the Line of each.
	Pictures []supervisor.Picture
	// Command is the code as the session knows it, or nil if it never started.
	Command *supervisor.Command
}

// Run evaluates code when the REPL is free, and waits until the code has ended or
// asks for input. Code that fails is no error: Result.Exit has its status.
//
// If ctx ends while the code runs, Run ends it as Cancel does, and returns the Result
// so far with ctx's error.
func (r *REPL) Run(ctx context.Context, code string) (Result, error) {
	request := Request{Code: code, Patience: noLimit}
	command, err := r.Eval(ctx, request)
	if err != nil {
		return Result{}, err
	}
	result := Result{Command: command, Status: r.session.Wait(ctx, supervisor.Wait{Command: command})}
	var cause error
	if result.State == supervisor.Running {
		cause = ctx.Err()
		r.Cancel(command)
		recovery, cancel := context.WithTimeout(context.WithoutCancel(ctx), recoveryTime)
		defer cancel()
		result.Status = r.session.Wait(recovery, supervisor.Wait{Command: command})
	}
	output, err := io.ReadAll(command.Output())
	result.Output, result.Pictures = string(output), command.Pictures()
	return result, cmp.Or(cause, err)
}
