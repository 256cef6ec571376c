# frozen_string_literal: true

module PaddockHook
  # Pry::REPL reads a line at a time.
  module PryReaderPart
    private

    def read
      pry.config.pager = false
      Pry.config.history_save = false # What is typed may be a secret.
      unless PaddockHook.owner?(pry)
        pry.config.correct_indent = false # It would repeat each line in the log.
        return super
      end
      Interrupts.answer = -> { raise Interrupt }
      PaddockHook.prompt if pry.eval_string.empty?
      Terminal.reading { paddock_without_repaint { super } }
    end

    # Pry paints an entered line again with its prompt, which would pass for output.
    # A statement's first line needs no such correction of its indent.
    def paddock_without_repaint
      wanted = pry.config.correct_indent
      pry.config.correct_indent = false if pry.eval_string.empty?
      yield
    ensure
      pry.config.correct_indent = wanted
    end

    def input_readline(*)
      Interrupts.awaiting_keys { super }
    end
  end

  # Pry gathers lines, and runs them as Ruby or as one of its commands.
  module PryPart
    # A Rails console starts Pry without a command line on which to leave out the start-up files.
    module WithoutStartUpFiles
      def load_rc_files; end
    end

    def self.prepended(pry)
      pry.singleton_class.prepend(WithoutStartUpFiles) if SETTINGS['BARE']
    end

    def eval(line, options = {})
      return super unless PaddockHook.owner?(self) && line&.scrub&.strip == TRIGGER

      code = PaddockHook.start(line)
      return true if code.equal?(CANCEL)

      code = code.chomp
      return super(code, generated: true) if !code.include?("\n") && commands.valid_command?(code)

      self.eval_string = code
      paddock_complete? ? super('', generated: true) : true
    end

    def process_command(line)
      return super unless PaddockHook.owner?(self) && commands.valid_command?(line.lstrip)

      PaddockHook.start(line)
      PaddockHook.run { super }
    rescue StandardError
      PaddockHook.failed = true if PaddockHook.owner?(self)
      raise
    end

    def evaluate_ruby(code)
      return super unless PaddockHook.owner?(self)

      PaddockHook.start(code)
      Work.locate(Pry.eval_path, Pry.current_line)
      PaddockHook.run { super }
    end

    def show_result(*)
      PaddockHook.failed = true if PaddockHook.owner?(self) && last_result_is_exception?
      return super if last_result_is_exception?

      paddock_show_value { super } unless PaddockHook.quiet
    end

    private

    # Inspecting a value runs the user's code too.
    def paddock_show_value(&show)
      PaddockHook.run(&show)
    rescue Interrupt
      PaddockHook.failed = true
    end

    # Given incomplete code, Pry would ask for the rest.
    def paddock_complete?
      Pry::Code.complete_expression?("#{eval_string}\n") || raise(SyntaxError, 'unexpected end of input')
    rescue SyntaxError => e
      output.puts "SyntaxError: #{e.message}"
      reset_eval_string
      PaddockHook.failed = true
      false
    end
  end
end
