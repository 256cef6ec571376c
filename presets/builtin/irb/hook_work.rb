# frozen_string_literal: true

module PaddockHook
  # Ends the threads and fibers of a command that has run out of time.
  #
  # Each command runs in a ThreadGroup of its own, which its threads and their threads inherit.
  module Work
    # Ends a job in a pool's thread, so that the pool can go on. A plain rescue does not catch it.
    class Cancelled < Exception; end # rubocop:disable Lint/InheritException

    # The seconds that the work has to end in. Paddock waits for three.
    PATIENCE = 2.0
    # The seconds that a pool has to start the next job in its queue.
    PAUSE = 0.02
    CLOCK = Process.method(:clock_gettime)
    SLEEP = Kernel.method(:sleep)

    # Notes the fibers that a scheduler would resume during a later command.
    module FiberPart
      def schedule(*arguments, **keywords, &block)
        super(*arguments, **keywords) do |*values|
          Work.note_fiber
          block.call(*values)
        end
      end
    end
    Fiber.singleton_class.prepend(FiberPart) if Fiber.respond_to?(:schedule)

    class << self
      # @return [ThreadGroup]
      def begin_typed
        @unlocated = nil
        ThreadGroup.new.add(Thread.current)
      rescue ThreadError
        Thread.current.group # The user has enclosed it.
      end

      # @param code [String]
      # @return [void]
      def begin_eval(code)
        @group = begin_typed
        @thread = Thread.current
        @fibers = []
        @older_ractors = ractors
        @older_struck = {}
        @unlocated = code
        @file = nil
      end

      # Notes where backtraces will say that the eval's code is.
      # @param file [String]
      # @param line [Integer]
      # @return [void]
      def locate(file, line)
        return unless @unlocated

        @file = file
        @lines = line...(line + @unlocated.count("\n"))
        @unlocated = nil
      end

      # @return [void]
      def note_fiber
        @fibers << Fiber.current if Thread.current == @thread && @thread.group == @group
      end

      # @return [Boolean] whether nothing of the last eval can go on
      def cancel
        return true unless @group

        deadline = now + PATIENCE
        fibers_ended = @fibers.dup.map { |fiber| end_fiber(fiber) }.all?
        until end_threads && (ractors - @older_ractors).empty?
          return false if now > deadline

          SLEEP.call(PAUSE)
        end
        report_older_threads
        fibers_ended
      rescue Cancelled
        retry # Thread.abort_on_exception has passed it on.
      end

      private

      def now
        CLOCK.call(Process::CLOCK_MONOTONIC)
      end

      # The other live Ractors. Nothing can end one from outside, and Thread.list misses its threads.
      def ractors
        return [] unless defined?(::Ractor) && ::Ractor.count > 1

        ObjectSpace.each_object(::Ractor).reject { |ractor| ractor.inspect.end_with?('terminated>') } - [::Ractor.current]
      end

      def end_fiber(fiber)
        fiber.raise(Cancelled) if fiber.alive?
        !fiber.alive?
      rescue Cancelled, StandardError
        !fiber.alive?
      end

      def end_threads
        (Thread.list - [Thread.current]).map { |thread| end_thread(thread) }.all?
      end

      # Strikes a thread that works for the eval, and reports whether it has none of that work left.
      def end_thread(thread)
        frames = thread.backtrace_locations
        return thread.group != @group unless frames # It has been killed, and runs its ensure blocks.

        if thread.group != @group
          return true if frames.none? { |frame| block_of_eval?(frame) }
        elsif frames.all? { |frame| library?(frame) }
          return thread.stop? # A library may need its idle helper again.
        end
        strike(thread, thread.group != @group || library?(frames.last))
        false
      end

      # Killing a thread again does nothing, so its ensure blocks run in peace.
      def strike(thread, pooled)
        @older_struck[thread] ||= { reports: thread.report_on_exception } if thread.group && thread.group != @group
        thread.report_on_exception = false
        pooled ? thread.raise(Cancelled) : thread.kill
      end

      # An earlier command's worker outlives the strike only if it rescues Exception, so the reply tells its fate.
      def report_older_threads
        @older_struck.each do |thread, before|
          thread.report_on_exception = before[:reports]
          fate = thread.alive? ? 'interrupted' : 'ended'
          Terminal.show("The timeout #{fate} an earlier command's thread, which was running this code: #{thread.inspect}\n")
        end
      end

      # Whether the frame is in a block at the eval's top level, such as a job for an earlier command's pool.
      def block_of_eval?(frame)
        frame.path == @file && @lines.cover?(frame.lineno) && frame.label.match?(/\Ablock .*in (<|\S*__pry__|irb_binding)/)
      end

      def library?(frame)
        frame.path.to_s.start_with?('<internal:', RbConfig::CONFIG['rubylibprefix'], *Gem.path)
      end
    end
  end
end
