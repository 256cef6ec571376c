# One call of the pwsh-repl tools. It runs in a module of its own, so that none of its names reach the session.
#
# Nothing here is in a try block, where an error such as an unknown command would end the whole script
# rather than its own statement. So what Ctrl-C skips must be safe to leave until the next call.
[CmdletBinding()]
param([hashtable] $Call, [Management.Automation.SessionState] $Caller)

Set-StrictMode -Off

# Puts the environment back after a call, caches its entry, and notes there what cut it short, if anything did.
# Until then the script can read the earlier entry of that name. One that it has made or removed itself wins.
function Complete-Call([switch] $Finished) {
    $open = [AppDomain]::CurrentDomain.GetData('Paddock.Call')
    if (-not $open) { return }
    [AppDomain]::CurrentDomain.SetData('Paddock.Call', $null)
    foreach ($variable in $open.Saved.GetEnumerator()) { Set-ProcessVariable $variable.Key $variable.Value }
    if ($open.Key -and $null -ne $global:DevRunCache -and [object]::ReferenceEquals($global:DevRunCache[$open.Key], $open.Earlier)) { $global:DevRunCache[$open.Key] = $open.Entry }
    if ($Finished) { return }
    $open.Entry.ExitCode = 1
    $last = $global:Error[0]
    if ($last -and -not [object]::ReferenceEquals($last, $open.EarlierError) -and -not $open.Entry.Error.Contains($last)) { $open.Entry.Error.Add($last) }
}

function Set-ProcessVariable([string] $Name, [string] $Value) {
    if ($Value) { [Environment]::SetEnvironmentVariable($Name, $Value) }
    else { [Environment]::SetEnvironmentVariable($Name, [NullString]::Value) }
}

# Each change to the environment is NAME=VALUE, or a NAME to remove.
function Start-Call([hashtable] $Entry, [string] $Key, [string] $Programs, [string[]] $Changes) {
    if ($Programs) { $Changes += "PATH=$Programs$([IO.Path]::PathSeparator)$env:PATH" }
    $saved = @{}
    [AppDomain]::CurrentDomain.SetData('Paddock.Call', @{ Entry = $Entry; Key = $Key; Earlier = $global:DevRunCache[$Key]; Saved = $saved; EarlierError = $global:Error[0] })
    foreach ($change in $Changes) {
        $name, $value = $change -split '=', 2
        $saved[$name] = [Environment]::GetEnvironmentVariable($name)
        Set-ProcessVariable $name $value
    }
}

# Returns something to dot-source, or nothing after a syntax error.
function Get-Runnable([string] $Script) {
    $problems = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($Script, [ref] $null, [ref] $problems)
    if ($problems) {
        $Host.UI.WriteErrorLine('ParserError: ' + [Management.Automation.ParseException]::new($problems).Message)
        return
    }
    if ($Call.Background -or -not $tree.Find({ $args[0] -is [Management.Automation.Language.ExitStatementAst] }, $true)) {
        return [scriptblock]::Create($Script)
    }
    # Only in a file does `exit` end the script and not the session.
    $reserved = [IO.Path]::GetTempFileName() # readable by its owner alone
    [IO.File]::Move($reserved, "$reserved.ps1")
    [IO.File]::WriteAllText("$reserved.ps1", $Script, [Text.UTF8Encoding]::new($true))
    $file = $ExecutionContext.InvokeCommand.GetCommand("$reserved.ps1", 'ExternalScript')
    $null = $file.ScriptBlock # it keeps what it has read
    [IO.File]::Delete("$reserved.ps1")
    $file
}

# Returns the function that the call names, and completes the parameters for it.
function Get-Mode([hashtable] $Parameters) {
    $command = Get-Command ([WildcardPattern]::Escape($Call.Mode)) -CommandType Function, Filter, Cmdlet, Alias -TotalCount 1 -ErrorAction Ignore
    if (-not $command) {
        $Host.UI.WriteErrorLine("The mode '$($Call.Mode)' is no function or cmdlet: Get-Command -Module AgentBlocks lists the usual ones.")
        return
    }
    # A command of a module that is not loaded yet has no parameters to show.
    if ($command.ModuleName -and -not $command.Parameters) {
        Import-Module $command.ModuleName -Global
        $command = Get-Command $command.Name -TotalCount 1
    }
    foreach ($name in 'Script', 'Name') {
        if ($Call[$name] -and $command.Parameters.ContainsKey($name) -and -not $Parameters.ContainsKey($name)) { $Parameters[$name] = $Call[$name] }
    }
    foreach ($name in @($Parameters.PSBase.Keys)) {
        if ($command.Parameters[$name].ParameterType -eq [scriptblock]) { $Parameters[$name] = [scriptblock]::Create($Parameters[$name]) }
    }
    $missing = Get-MissingParameter $command @($Parameters.PSBase.Keys)
    if ($missing) { return $Host.UI.WriteErrorLine("The mode '$($Call.Mode)' needs more parameters: give $($missing -join ', ') in kwargs.") }
    $command
}

# Returns the mandatory parameters that PowerShell would ask for, which would leave the session waiting.
function Get-MissingParameter([Management.Automation.CommandInfo] $Command, [string[]] $Given) {
    if ($global:PSDefaultParameterValues.Count) { return }
    if ($Command.ResolvedCommand) { $Command = $Command.ResolvedCommand }
    # An unknown name is an error before any question.
    try { $names = foreach ($name in $Given) { $Command.ResolveParameter($name).Name } } catch { return }
    $fewest = $null
    foreach ($set in $Command.ParameterSets) {
        $missing = @(foreach ($parameter in $set.Parameters) { if ($parameter.IsMandatory -and $parameter.Name -notin $names) { $parameter.Name } })
        if ($null -eq $fewest -or $missing.Count -lt $fewest.Count) { $fewest = $missing }
    }
    $fewest
}

# Adds each record of the merged streams to its list in Entry, and passes it on to be shown.
function Save-Record([hashtable] $Entry) {
    process {
        $record = $_
        if ($record -is [string]) { $Entry.Output.Add($record) }
        elseif ($record -is [Management.Automation.ErrorRecord]) {
            $Entry.Error.Add($record)
            # A program's stderr arrives as error records, but is no sign of failure.
            if ($record.FullyQualifiedErrorId -notlike 'NativeCommandError*') { $Entry.ExitCode = 1 }
        } elseif ($record -is [Management.Automation.WarningRecord]) { $Entry.Warning.Add($record.Message) }
        elseif ($record -is [Management.Automation.VerboseRecord]) { $Entry.Verbose.Add($record.Message) }
        elseif ($record -is [Management.Automation.DebugRecord]) { $Entry.Debug.Add($record.Message) }
        elseif ($record -is [Management.Automation.InformationRecord]) {
            $Entry.Information.Add("$record")
            if ($record.MessageData.NoNewLine) { return $Host.UI.Write("$record") }
        } else { $Entry.Output.Add($record) }
        , $record
    }
}

if ($null -eq $global:DevRunCache) { $global:DevRunCache = @{} }
Complete-Call
if ($Call.Store) {
    $Call.Store.Timestamp = [datetime]::Parse($Call.Store.Timestamp)
    $global:DevRunCache[$Call.Key] = $Call.Store
    return
}

foreach ($module in $Call.Modules) { Import-Module $module -Global }
$parameters = @{} + $Call.Parameters
$runnable = if ($Call.Mode) { Get-Mode $parameters } else { Get-Runnable $Call.Script }
$entry = @{ Script = $Call.Script; Timestamp = [datetime]::Now; ExitCode = [int] -not $runnable }
if ($runnable) {
    $session = [psmoduleinfo]::new($false)
    $session.SessionState = $Caller
    # Splatting needs a variable, and any but an automatic one would stay in the session.
    $run = [scriptblock]::Create($(if ($Call.Mode) { '$_ = $args[1]; . $args[0] @_' } else { '. $args[0]' }))
    if ($Call.Background) { return . $session $run $runnable $parameters }

    foreach ($stream in 'Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information') { $entry[$stream] = [Collections.Generic.List[object]]::new() }
    # A function that is given the name of an entry is there to read it, so that stays.
    $reads = $parameters['Name'] -is [string] -and $parameters['Name'] -eq $Call.Key -and $global:DevRunCache.ContainsKey($Call.Key)
    Start-Call $entry $(if ($reads) { '' } else { $Call.Key }) $Call.Programs $Call.Env
    . $session $run $runnable $parameters *>&1 | Save-Record $entry
    Complete-Call -Finished
    # The session's hook wraps the status that was there before this call.
    if ($global:LASTEXITCODE -and $global:LASTEXITCODE -isnot [psobject]) { $entry.ExitCode = $global:LASTEXITCODE }
}
if ($entry.ExitCode) {
    $ErrorActionPreference = 'Ignore' # this only sets $?
    $PSCmdlet.WriteError([Management.Automation.ErrorRecord]::new([Exception]::new(), 'Failed', 'NotSpecified', $null))
}
