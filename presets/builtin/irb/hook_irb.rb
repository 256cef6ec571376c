# frozen_string_literal: true

module PaddockHook
  # IRB::Irb reads its own statements from version 1.8.
  module IrbPart
    def eval_input(*)
      IRB.conf[:USE_PAGER] = false
      if PaddockHook.owner?(respond_to?(:each_top_level_statement) ? self : scanner)
        Interrupts.answer = lambda do
          context.ignore_sigint = true # Otherwise IRB would exit.
          signal_handle
        end
      end
      super
    end

    def readmultiline(*)
      return super unless PaddockHook.owner?(self)

      code = CANCEL
      while code.equal?(CANCEL)
        PaddockHook.prompt
        code = PaddockHook.start(Terminal.reading { Interrupts.awaiting_keys { super } })
      end
      code
    end

    def output_value(*)
      PaddockHook.run { super } unless PaddockHook.quiet
    end

    def handle_exception(error)
      # The frames from the hook down are not the user's.
      error.set_backtrace(error.backtrace&.take_while { |frame| !frame.start_with?(FRAME_PREFIX) }) unless error.frozen?
      PaddockHook.failed = true if PaddockHook.owner?(self) || PaddockHook.owner?(scanner)
      super
    end
  end

  # IRB::Context runs the code.
  module IrbContextPart
    def evaluate(*arguments)
      Work.locate(irb_path, arguments[1])
      PaddockHook.run { super }
    end
    ruby2_keywords :evaluate if respond_to?(:ruby2_keywords, true) # macOS has Ruby 2.6, which needs none.
  end

  # What is typed may be a secret, so the history is read and never saved.
  module IrbHistoryPart
    def save_history; end
  end

  # Before IRB 1.8, RubyLex reads the statements.
  module LexerPart
    def lex(*)
      return super unless PaddockHook.owner?(self)

      PaddockHook.prompt if @line.empty?
      Terminal.reading { Interrupts.awaiting_keys { super } }
    end

    def readmultiline(*)
      return super unless PaddockHook.owner?(self)

      PaddockHook.prompt
      Terminal.reading { Interrupts.awaiting_keys { super } }
    end

    def each_top_level_statement(*)
      return super unless PaddockHook.owner?(self)

      super do |line, number|
        code = PaddockHook.start(line)
        # The code's lines count in place of the trigger's, so that each has a number of its own.
        @line_no += (code.equal?(CANCEL) ? 0 : code.b.count("\n")) - line.b.count("\n")
        yield code, number unless code.equal?(CANCEL)
      end
    end
  end
end
