package repl_test

import (
	"testing"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// rubyScheduler is the least that Fiber.schedule needs. Its fibers go on only when code calls resume.
const rubyScheduler = `class Scheduler
  def initialize = @waiting = []
  def fiber(&block) = Fiber.new(blocking: false, &block).tap(&:resume)
  def kernel_sleep(*) = (@waiting << Fiber.current; Fiber.yield)
  def resume = @waiting.slice!(0..).select(&:alive?).each(&:resume).size
  %i[block unblock io_wait].each { |name| define_method(name) { |*| } }
end
Fiber.set_scheduler(Scheduler.new)
`

func TestRubyTimeouts(t *testing.T) {
	withEach(t, "irb pry", func(s subject) {
		s.eval(rubyTicker).ok()
		for _, earlier := range []string{"trap('INT', 'IGNORE')", "trap('INT', 'SYSTEM_DEFAULT')", "trap('INT') { exit }"} {
			s.eval(earlier).ok()
			s.evalWithin(100*time.Millisecond, "sleep").in(supervisor.Timeout).lacks("hook")
		}

		// A library's pool that the expired code first used goes on working.
		s.eval("require 'concurrent'; pool = Concurrent::FixedThreadPool.new(2)").ok()
		s.expireOnceTicking("pool.post {}; 3.times { pool.post { ticker } }; sleep").in(supervisor.Timeout)
		ticks := s.ticks("ticks")
		s.eval("puts Concurrent::Future.execute(executor: pool) { sleep 0.1; 7 }.value").prints("7")
		if s.ticks("ticks") != ticks {
			s.Error("a job of the expired code goes on")
		}

		s.plainInterruptSpares("Thread.new { ticker }")

		s.eval(rubyScheduler + "Fiber.schedule { loop { sleep 1 } }").ok()
		s.evalWithin(200*time.Millisecond, "Fiber.schedule { loop { sleep 1 } }; loop {}").in(supervisor.Timeout)
		s.eval("puts Fiber.scheduler.resume").prints("1")
		s.keptVariables()
	})
}

func TestRubyTimeoutAndEarlierWorkers(t *testing.T) {
	withEach(t, "irb pry", func(s subject) {
		s.eval(rubyTicker + "queue = Queue.new; worker = Thread.new { loop { queue.pop.call } }").ok()
		s.eval("ractor = Ractor.new { Ractor.receive + 1 }").ok()
		s.expireOnceTicking("$jobs << proc { ticker }; sleep").in(supervisor.Timeout).has("interrupted an earlier command's thread")
		s.evalWithin(time.Second, "queue << proc { sleep }; sleep").in(supervisor.Timeout).has("ended an earlier command's thread")
		s.eval("puts worker.alive?").prints("false")
		s.evalWithin(100*time.Millisecond, "sleep").in(supervisor.Timeout).lacks("earlier command")
		s.eval("puts ractor.send(6).take").prints("7")
	})
}

func TestRubyCancelLeavesNoTrace(t *testing.T) {
	withEach(t, "irb pry", func(s subject) {
		s.evalWithin(100*time.Millisecond, "Thread.new { sleep }; sleep").in(supervisor.Timeout)
		s.eval("puts defined?(_ex_) ? _ex_.class : _.class").prints(map[string]string{"irb": "IRB::Abort", "pry": "Interrupt"}[s.language.name])
	})
}

func TestRubyRedirectedOutput(t *testing.T) {
	withEach(t, "irb pry", func(s subject) {
		s.eval("saved = STDOUT.dup; STDOUT.reopen('out', 'w')").ok()
		s.eval("puts 'one'").ok().is("")
		s.enter("puts 'two'").ok().is("")
		s.eval("STDOUT.reopen(saved); puts File.read('out').scan(/^(?:one|two)$/).join(' ')").prints("one two")
	})
}

func TestRubyTypedLines(t *testing.T) {
	withEach(t, "irb pry", func(s subject) {
		r := s.typedLines("puts(v +", "1 % 25)").prints("42")
		r.must(sameLines(r.command.Info().Text, "puts(v +\n1 % 25)"), "both lines in the record")
		s.savesNoHistory("exit")
	})
}
