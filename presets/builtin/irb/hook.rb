# frozen_string_literal: true

# Paddock's hook for IRB and Pry. docs/presets.md explains the marks.
#
# It loads no library, since that would fix a gem's version before Bundler can. It
# joins whichever console the program loads, and speaks only for the first one that
# prompts: binding.irb and binding.pry are questions within a command.
module PaddockHook
  TRIGGER = '#pdk'
  # The preset's cancel code. The hook acts on it itself, so that it leaves no trace.
  CANCEL = "#pdk cancel\n"
  SETTINGS = ENV.to_h.select { |name, _| name.start_with?('PADDOCK_HOOK_') }
                .to_h { |name, value| [name.delete_prefix('PADDOCK_HOOK_'), value.dup.force_encoding('UTF-8')] }.freeze
  ENV.delete_if { |name, _| name.start_with?('PADDOCK_HOOK_') }
  PID = Process.pid
  FRAME_PREFIX = File.join(__dir__, 'hook') # how the hook's lines begin in a backtrace
  # These go on working when the user's code stubs the methods.
  READ_FILE = File.method(:read)
  WORKING_DIRECTORY = Dir.method(:pwd)
  PRESENT_PID = Process.method(:pid)
  INPUT_ESCAPES = { '%' => '%25', "\n" => '%0A', "\t" => '%09' }.freeze
end

%w[actions terminal interrupts work irb pry].each { |part| require_relative "hook_#{part}" }

# The course of a command, which the consoles' parts report.
module PaddockHook
  PARTS = { 'IRB::Irb' => IrbPart, 'IRB::Context' => IrbContextPart, 'IRB::HistorySavingAbility' => IrbHistoryPart,
            'RubyLex' => LexerPart, 'Pry::REPL' => PryReaderPart, 'Pry' => PryPart }.freeze

  class << self
    # @return [Boolean] whether the running command has failed, and whether its value is to be hidden
    attr_accessor :failed, :quiet

    # @param console [Object]
    # @return [Boolean]
    def owner?(console)
      (@console ||= console).equal?(console)
    end

    # Ends the running command, if there is one, and begins a prompt.
    # @return [void]
    def prompt
      Interrupts.reset
      Terminal.flush
      exit!(failed ? 1 : 0) unless PRESENT_PID.call == PID # A forked child must not become a second REPL.
      Terminal.reopen_streams
      greet unless @known_gems
      Terminal.mark("E;#{failed ? 1 : 0};#{directory}") if @running
      @running = self.failed = self.quiet = false
      @prompting = true
      Terminal.mark('A')
    end

    # @param message [String]
    # @return [String] the mark that tells when the prompt is drawn, once for each prompt
    def drawn(message = 'P')
      @prompting ? Terminal.marked(message) : ''
    ensure
      @prompting = false
    end

    # Starts the command for an entered statement.
    # @param line [String, nil]
    # @return [String, nil] the code to run, which is CANCEL if the hook has done the work itself
    def start(line)
      return line if @running || line.nil? || line.scrub.strip.empty?

      @running = true
      Interrupts.reset
      line.scrub.strip == TRIGGER ? start_eval : start_typed(line)
    end

    # Runs the user's code.
    # @yieldreturn [Object]
    # @return [Object]
    def run(&code)
      Interrupts.allowed(&code)
    ensure
      Terminal.reopen_streams
    end

    # Adds the hook's part to a class, if it has one for it.
    # @param target [Module]
    # @return [void]
    def join(target)
      part = PARTS[Module.instance_method(:name).bind(target).call]
      target.prepend(part) if part
    end

    private

    def start_typed(line)
      Work.begin_typed
      line.dup.force_encoding('UTF-8').scrub.scan(/.{1,1000}/m) do |piece|
        Terminal.mark("I;#{piece.gsub(/[%\n\t]/, INPUT_ESCAPES)}")
      end
      Terminal.mark('S')
      line
    end

    def start_eval
      Terminal.mark('T')
      Terminal.forget_trigger
      code = read('code.rb')
      if code == CANCEL
        self.failed = !Work.cancel
        return CANCEL
      end
      Work.begin_eval(code)
      code
    end

    def read(name)
      READ_FILE.call("#{SETTINGS['DIR']}/#{name}", encoding: 'UTF-8')
    end

    def greet
      WATCHER.disable
      Terminal.join_line_editors
      undo_start_up
      @known_gems = gemfile ? [] : Gem.loaded_specs.keys
      Terminal.mark(Terminal.output_diverted? ? 'X;it takes standard output away from the terminal' : "H;#{PID}")
    end

    def undo_start_up
      SETTINGS.each { |name, value| ENV[name.delete_prefix('KEEP_')] = value if name.start_with?('KEEP_') }
      Dir.chdir(SETTINGS['CWD'])
    rescue SystemCallError
      nil # The directory has been deleted.
    end

    def directory
      WORKING_DIRECTORY.call
    rescue SystemCallError
      '' # It has been deleted.
    end
  end

  PARTS.each_key { |name| join(Object.const_get(name)) if Object.const_defined?(name) }
  WATCHER = TracePoint.trace(:class) { |event| join(event.self) }
end
