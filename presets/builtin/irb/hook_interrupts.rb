# frozen_string_literal: true

module PaddockHook
  # Lets Ctrl-C strike the user's code and a prompt that waits. Anywhere else it would end the console.
  module Interrupts
    TRAP = Signal.method(:trap)

    class << self
      # @return [Proc] how the console answers an interrupt
      attr_writer :answer

      # Forgets a held interrupt, and replaces any trap of earlier code, which would defeat the next timeout.
      # @return [void]
      def reset
        @allowed = @waiting = false
        TRAP.call('INT') { @allowed ? strike : @waiting = true }
      end

      # Runs code, which gets an interrupt that has been held for it.
      # @yieldreturn [Object]
      # @return [Object]
      def allowed
        with(true) do
          waiting = @waiting
          @waiting = false
          strike if waiting
          yield
        end
      end

      # Reads keys. An interrupt that has been held was meant for the command before.
      # @return [Object]
      def awaiting_keys(&read)
        with(true, &read)
      end

      # @return [Object]
      def held(&work)
        with(false, &work)
      end

      private

      # The error is to show where the user's code was, and not this trap.
      def strike
        @answer.call
      rescue Exception => e # rubocop:disable Lint/RescueException
        e.set_backtrace(caller.drop_while { |frame| frame.start_with?(FRAME_PREFIX) })
        raise
      end

      def with(allowed)
        before = @allowed
        begin
          @allowed = allowed
          yield
        ensure
          @allowed = before
        end
      end
    end
  end
end
