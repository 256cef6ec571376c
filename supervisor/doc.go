// Package supervisor keeps sessions: process trees with a log, a record on disk,
// deadlines and a lifetime.
//
// Open returns a Supervisor, whose Start runs a Spec as a Session. What the session
// prints goes to its log as clean text, and to its screen. Readers pull from those
// by position, so that a slow one stalls nobody: see Session.Output, Session.Follow
// and Session.Attach. Session.Wait waits for an end, a question, a pattern or a
// port. A session that runs a REPL has a Driver, which divides its output into
// Commands. Package repl provides that Driver, and the methods that exist only for
// it are marked as deprecated here. They go on working.
//
// # Services
//
// A service is an ordinary session. Its Spec says when it is restarted, how it is asked
// to end (Shutdown) and which sessions must outlast it (Supervisor.StopAll). Whoever
// checks its health follows Session.LatestRun, probes with Session.RunSide, and gives a
// bad verdict to Run.Fail.
//
// # A session's life
//
// A session is always in one Phase:
//
//	new, ended, gave-up -> starting -> running -> ended
//	running -> backing-off -> running        by a Restart policy
//	running, backing-off -> gave-up          when that policy fails too often
//	running -> daemonized                    when a program that Daemonizes exits with success
//	running, daemonized -> unhealthy         by Run.Fail; both go on as running does at its end
//	running -> leftovers -> ended            when processes outlive the program
//	live -> stopping -> ended                by Stop, a timeout, a limit or a panic
//	live -> replacing -> starting            by Session.Restart
//
// The events are in phase.go, and lifecycle.go applies them. One goroutine for each
// live session, in supervise.go, does what they call for.
//
// A session is recorded before its processes start. Whoever sees its end finds its
// name free, and its log and record written. In between, output, commands and audit
// entries reach their files within 100 ms, and at once on Session.Sync.
//
// A panic while a session's output is processed ends that session alone, with its
// whole tree. Its state is then Lost, its Status has a Warning, and the stack goes
// to package log's standard logger.
//
// # Locks
//
// The output path is the code that a printed byte passes through, from
// Session.receive by way of the Driver to the log and the screen. It takes these
// locks. Whoever holds one of them may take only those below it:
//
//  1. A Driver's own lock, which it may hold while it calls Print, Begin,
//     BeginAtPrompt, Finish, Claim, Type, Tree and Answers
//  2. keyboards.mu, keyboard.mu, unsentSecret.mu, secretLine.mu, and then the lock of output.plainFilter
//  3. output.mu
//  4. echoFilter.mu
//  5. The lock of output.logFilter or of output.screenFilter
//  6. lifecycle.mu
//  7. history.mu
//  8. Supervisor.mu, linger.mu, inputQueue.mu, writeQueue.mu, event.mu, and the locks
//     inside the log and the screen, under none of which another is taken
//
// This package does no file I/O under any of them, except that the log stores the
// output itself. Lines for the record and audit entries are only queued there.
//
// The locks that are held across I/O come before all of those, and the output path
// never takes them. They are Supervisor.loading, Session.restarting, and after those
// output.opening, writeQueue.writing and journal.mu, in that order.
//
// A picture is checked and stored between two pieces of output, under none of the locks
// that are numbered here. Only that session's later output waits for it.
package supervisor
