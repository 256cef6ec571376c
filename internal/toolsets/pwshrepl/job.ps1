# Runs a background process's script or mode, and ends as `pwsh -Command` does. That says nothing of an
# unfinished statement, and has no place before `using` or `param` to import modules.
#
# code.go gives it $Call, $Caller and the functions of runnable.ps1, and for a mode those of mode.ps1.

foreach ($module in $Call.Modules) {
    try { Import-Module $module -Global -DisableNameChecking -ErrorAction Stop *> $null }
    catch { $Host.UI.WriteErrorLine("cannot import $module, from PWSH_MCP_MODULES: $_") }
}
foreach ($module in $Call.OwnModules) { Import-Module $module -Global }

$tree = [Management.Automation.Language.Parser]::ParseInput($Call.Script, [ref] $null, [ref] $null)
$stdin = if (-not $Call.Mode -and (Test-InputUse $tree)) { { while ($null -ne ($line = [Console]::In.ReadLine())) { $line } } }
$invocation = Get-Invocation $stdin
$failed = -not $invocation
if ($invocation) {
    $arguments = $invocation.Arguments
    do { . $invocation.Session $invocation.Block @arguments } while ($false)
    $succeeded = [AppDomain]::CurrentDomain.GetData('Paddock.Succeeded')
    # An error in the last statement counts even if it was silenced. A mode's status says nothing of its programs.
    $failed = $succeeded -eq $false -or ($global:LASTEXITCODE -and ($Call.Mode -or -not $succeeded))
}
if ($failed) {
    $Host.SetShouldExit(1) # A long command runs as a file, whose exit code ignores $?.
    $global:LASTEXITCODE = 1 # On Windows, the launcher passes this on.
    $ErrorActionPreference = 'Ignore' # this only sets $?
    $PSCmdlet.WriteError([Management.Automation.ErrorRecord]::new([Exception]::new(), 'Failed', 'NotSpecified', $null))
}
