# frozen_string_literal: true

# Runs the application's own bin/rails, with the hook in place.

root = Dir.pwd
until %w[bin/rails config/application.rb].all? { |name| File.file?(File.join(root, name)) }
  abort "there is no Rails application in #{Dir.pwd} or above it: set cwd to its folder" if root == File.dirname(root)
  root = File.dirname(root)
end
Dir.chdir(root)
ENV['PADDOCK_HOOK_CWD'] = root
ARGV.push('--', '-f') if ENV.key?('PADDOCK_HOOK_BARE') # IRB then skips its start-up files.

require_relative 'hook'
load File.join(root, 'bin', 'rails')
