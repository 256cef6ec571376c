package repl_test

// rubyTicker defines what the Ruby hazards tick with, and a pool whose worker outlives a failed job.
const rubyTicker = `def tick(name = 'ticks') = File.write(name, '.', mode: 'a')
def ticker(name = 'ticks') = 3000.times { tick(name); sleep 0.02 }
$jobs = Queue.new
Thread.new { loop { begin; $jobs.pop.call; rescue Exception; end } }
`

func rubyHazards() hazards {
	return hazards{
		// The older ticker starts new threads all the time, also while the expired code runs.
		older: rubyTicker + "Thread.new { 3000.times { Thread.new { tick('older'); sleep 0.02 }.join } }",
		lingering: []string{
			"Thread.new { ticker }; Thread.start { Thread.new { sleep 0.1; ticker } }; Thread.new { Queue.new.pop }; sleep",
			"Thread.new { begin; ticker; rescue Exception; retry; end }; Fiber.new { ticker }.resume",
			"3.times { $jobs << -> { ticker } }; sleep",
		},
		stubborn: []string{"Thread.new { begin; ticker; ensure; ticker; end }; sleep"},
		catching: `loop do
  File.write('ticks', '.', mode: 'a')
  system(ENV['CHILD'], '-paddock-helper', 'hold', ENV['LOCK'], 'sleep')
rescue Exception
end`,
		printing: "loop { puts 'x' }",
		brief:    []string{"sleep 0.01", "stop = Time.now + 0.01; nil while Time.now < stop"},
		meddling: []string{`Dir.chdir(Dir.home)
ENV['PAGER'] = 'less'
trap('INT', 'IGNORE')
if defined?(Pry)
  Pry.config.pager = true
  Pry.config.prompt = Pry::Prompt.new('mine', '', [proc { 'mine$ ' }, proc { 'more$ ' }])
else
  IRB.conf.update(IGNORE_SIGINT: false, PROMPT_MODE: :SIMPLE)
end
raise 'from the start-up file'`},
		fatal:  []string{"exit", "require 'stringio'; $stdout = StringIO.new"},
		where:  `puts "#{File.basename(Dir.pwd)} #{ENV['PAGER']}"`,
		decoys: []string{"irb.rb", "pry.rb", "reline.rb", "readline.rb", "timeout.rb", "stringio.rb", "hook_work.rb"},
		decoy:  "File.write('ran', '')\n",
		sabotage: []string{
			"def File.read(*) = '7'; def Dir.pwd = raise('stubbed'); def Process.pid = 1",
			"require 'stringio'; $stdin = StringIO.new",
			"$stdout = $stdout.dup; $stdout.sync = false",
			"$stdout.close; STDOUT.close; STDERR.close; STDIN.close",
			"STDIN.reopen(File::NULL)",
		},
		lasting: [][3]string{{"Thread.current[:kept] = 7", "puts Thread.current[:kept]", "7"}},
	}
}

func init() {
	irb, pry := rubyHazards(), rubyHazards()
	irb.joinsLines = true
	irb.stubborn = append(irb.stubborn, "Ractor.new { ticker }.take")
	irb.fatal = append(irb.fatal, "exec 'irb', '-f'")
	pry.fatal = []string{"exit!", "require 'irb'; ARGV.clear; IRB.start"}
	hazardsOf["irb"], hazardsOf["pry"] = irb, pry

	// The Rails consoles share irb's hook, and are slow to start.
	small := hazards{older: irb.older, lingering: irb.lingering[:1], printing: irb.printing, brief: irb.brief, joinsLines: true}
	hazardsOf["rails_console_production"] = small
	small.meddling, small.fatal, small.where = irb.meddling, irb.fatal[:1], irb.where
	hazardsOf["rails_console"] = small
}
