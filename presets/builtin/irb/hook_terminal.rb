# frozen_string_literal: true

module PaddockHook
  # Keeps marks and the line editor on the terminal, whatever the user's code does to the standard streams.
  module Terminal
    STANDARD = [STDIN, STDOUT, STDERR].freeze # rubocop:disable Style/GlobalStdStream
    # The descriptors 0 and 1 themselves, and copies of them that stay on the terminal.
    DESCRIPTORS = [IO.for_fd(0, 'r', autoclose: false), IO.for_fd(1, 'w', autoclose: false)].freeze
    COPIES = DESCRIPTORS.map(&:dup).freeze
    WRITE = COPIES[1].binmode.tap { |io| io.sync = true }.method(:write)

    class << self
      # @param message [String]
      # @return [String]
      def marked(message)
        SETTINGS['OPEN'] + message.dup.force_encoding('UTF-8').scrub.gsub(/[[:cntrl:]]/, ' ') + SETTINGS['CLOSE']
      end

      # @param message [String]
      # @return [void]
      def mark(message)
        WRITE.call(marked(message))
      end

      # @param text [String]
      # @return [void]
      def show(text)
        WRITE.call(text)
      end

      # @return [void]
      def flush
        [$stdout, $stderr, *STANDARD.drop(1)].each do |stream|
          stream.flush
        rescue StandardError
          next # The user may have put anything there.
        end
      end

      # Opens again the standard streams that code has closed. Ruby keeps their descriptors open.
      # @return [void]
      def reopen_streams
        STANDARD.each_with_index do |stream, number|
          next unless stream.closed?

          stream.__send__(:initialize, number, number.zero? ? 'r' : 'w', autoclose: false)
          stream.sync = true
        end
        $stdin = STANDARD[0] if closed?($stdin)
        $stdout = STANDARD[1] if closed?($stdout)
        $stderr = STANDARD[2] if closed?($stderr)
      end

      # @return [Boolean] whether puts certainly misses the terminal. A wrapper of the user's own may well reach it.
      def output_diverted?
        %w[IO File StringIO].include?($stdout.class.name) && !$stdout.tty?
      end

      # Reads at the prompt, with any redirected descriptor back on the terminal meanwhile.
      # @yieldreturn [Object]
      # @return [Object]
      def reading
        redirected = DESCRIPTORS.zip(COPIES).reject { |descriptor, _| descriptor.tty? }
        targets = redirected.map { |descriptor, copy| [descriptor, descriptor.dup.tap { descriptor.reopen(copy) }] }
        yield
      ensure
        targets&.each do |descriptor, target|
          descriptor.reopen(target)
          target.close
        end
      end

      # @return [void]
      def join_line_editors
        Object.const_get(:Reline).const_get(:Core).prepend(RelinePart) if Object.const_defined?(:Reline)
        return unless defined?(::Readline) && ::Readline.name == 'Readline'

        [::Readline, ::Readline.singleton_class].each { |target| target.prepend(ReadlinePart) }
      end

      # Takes the trigger out of the line editors' histories.
      # @return [void]
      def forget_trigger
        histories = [(::Reline::HISTORY if defined?(::Reline)), (::Readline::HISTORY if defined?(::Readline))]
        histories.compact.each { |lines| lines.pop if !lines.empty? && lines[-1].scrub.strip == TRIGGER }
      end

      private

      def closed?(stream)
        stream.closed? == true
      rescue Exception # rubocop:disable Lint/RescueException
        false # It is a test double, which may raise anything.
      end
    end
  end

  # Reline reads its first key once the prompt is drawn. Until then it talks with the
  # terminal, whose answers would land on the next line after an interrupt.
  module RelinePart
    private

    def inner_readline(*)
      Interrupts.held { super }
    end

    def read_io(*)
      Terminal::WRITE.call(PaddockHook.drawn)
      Interrupts.awaiting_keys { super }
    end
  end

  # The C library draws the mark as part of the prompt. No mark can follow a prompt in libedit: Apple's
  # prints it ahead of the text, and later versions drop it. So the mark says what the text will be.
  module ReadlinePart
    def readline(prompt = '', *rest)
      visible = prompt.scrub('').gsub(/\x01.*?\x02/m, '')
      text = visible.gsub(/[[:cntrl:]]/, '')
      mark = PaddockHook.drawn(text.empty? ? 'P' : "B;#{text}")
      return super("\x01#{mark}\x02#{prompt}", *rest) if !mark.empty? && visible.match?(/\A[[:print:]]/)

      Terminal.show(mark) # libedit keeps a mark only before a character that it shows.
      super
    end
  end
end
