# frozen_string_literal: true

# The info and pkg actions.
module PaddockHook
  class << self
    # @param scope [Binding]
    # @return [void]
    def info(scope)
      self.quiet = true
      names = scope.local_variables.grep_v(/\A_|\Apry_instance\z/)
      variables = names.map { |name| "#{name} (#{Kernel.instance_method(:class).bind(scope.local_variable_get(name)).call})" }
      puts "version: #{RUBY_VERSION}", "environment: #{gemfile || Gem.dir}", "variables: #{variables.join(', ')}",
           "modules: #{(Gem.loaded_specs.keys - @known_gems).sort.join(', ')}", "pid: #{PID}"
    end

    # @param action [String]
    # @return [void]
    def pkg(action)
      self.quiet = true
      words = pkg_command(action, read('args').lines(chomp: true))
      env = defined?(::Bundler) && ::Bundler.respond_to?(:original_env) ? ::Bundler.original_env : ENV.to_h
      self.failed = !system(env.merge('BUNDLE_GEMFILE' => gemfile), RbConfig.ruby, '-S', *words, unsetenv_others: true)
      Gem::Specification.reset unless ENV.key?('BUNDLE_GEMFILE') # Bundler's set is fixed until a reset
    end

    private

    def gemfile
      ENV.fetch('BUNDLE_GEMFILE') { File.expand_path('Gemfile') if File.file?('Gemfile') }
    end

    def pkg_command(action, names)
      bundle = { 'add' => %w[add], 'rm' => %w[remove], 'status' => names.empty? ? %w[list] : %w[info],
                 'update' => %w[update], 'instantiate' => %w[install], 'test' => %w[exec rake test] }
      return ['bundle', *bundle[action], *names] if gemfile || action == 'instantiate'
      return ['rake', 'test', *names] if action == 'test'

      gem = { 'add' => %w[install --no-document], 'rm' => %w[uninstall --all --executables], 'status' => %w[list],
              'update' => %w[update --no-document] }
      ['gem', *gem[action], *names]
    end
  end
end
