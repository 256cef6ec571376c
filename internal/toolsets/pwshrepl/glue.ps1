# One call of the pwsh-repl tools. It runs in a module of its own, so that none of its names reach the session.
#
# Nothing here is in a try block, where an error such as an unknown command would end the whole script
# rather than its own statement. So what Ctrl-C skips must be safe to leave until the next call.
#
# code.go gives it $Call, $Caller and the functions of runnable.ps1, mode.ps1 and streams.ps1.

Set-StrictMode -Off

# Puts the environment back after a call, caches its entry, and notes there what cut it short, if anything did.
# Until then the script can read the earlier entry of that name. One that it has made or removed itself wins.
# Returns the error that cut it short.
function Complete-Call([switch] $Finished) {
    $open = [AppDomain]::CurrentDomain.GetData('Paddock.Call')
    if (-not $open) { return }
    [AppDomain]::CurrentDomain.SetData('Paddock.Call', $null)
    foreach ($variable in $open.Saved.GetEnumerator()) { Set-ProcessVariable $variable.Key $variable.Value }
    if ($open.Key -and $null -ne $global:DevRunCache -and [object]::ReferenceEquals($global:DevRunCache[$open.Key], $open.Earlier)) { $global:DevRunCache[$open.Key] = $open.Entry }
    if ($Finished) { return }
    $open.Entry.ExitCode = 1
    $last = $global:Error[0]
    if ($last -and -not [object]::ReferenceEquals($last, $open.EarlierError) -and -not $open.Entry.Error.Contains($last)) {
        $open.Entry.Error.Add($last)
        $last
    }
}

function Set-ProcessVariable([string] $Name, [string] $Value) {
    if ($Value) { [Environment]::SetEnvironmentVariable($Name, $Value) }
    else { [Environment]::SetEnvironmentVariable($Name, [NullString]::Value) }
}

# Each change to the environment is NAME=VALUE, or a NAME to remove. Saved gets the earlier values.
function Set-Change([string[]] $Changes, [hashtable] $Saved) {
    foreach ($change in $Changes) {
        $name, $value = $change -split '=', 2
        $Saved[$name] = [Environment]::GetEnvironmentVariable($name)
        Set-ProcessVariable $name $value
    }
}

function Start-Call([hashtable] $Entry, [string] $Key, [string] $Programs, [string[]] $Changes) {
    if ($Programs) { $Changes += "PATH=$Programs$([IO.Path]::PathSeparator)$env:PATH" }
    $saved = @{}
    [AppDomain]::CurrentDomain.SetData('Paddock.Call', @{ Entry = $Entry; Key = $Key; Earlier = $global:DevRunCache[$Key]; Saved = $saved; EarlierError = $global:Error[0] })
    Set-Change $Changes $saved
}

# Returns the changes that the session's scripts have made to the environment.
function Get-Change([Collections.IDictionary] $First) {
    $now = [Environment]::GetEnvironmentVariables()
    foreach ($name in $First.PSBase.Keys) { if (-not $now.Contains($name)) { $name } }
    foreach ($name in $now.PSBase.Keys) { if ($now[$name] -cne $First[$name]) { "$name=$($now[$name])" } }
}

# pwsh-repl's cache is a ConcurrentDictionary, so its scripts call these. That type lacks a hashtable's Add and Remove.
function Add-TryMethod([hashtable] $Cache) {
    $methods = @{
        TryAdd = { param([string] $Key, [object] $Value) $isNew = -not $this.ContainsKey($Key); if ($isNew) { $this[$Key] = $Value }; $isNew }
        TryGetValue = { param([string] $Key, [ref] $Value) $Value.Value = $this[$Key]; $this.ContainsKey($Key) }
        TryRemove = { param([string] $Key, [ref] $Value) $this.TryGetValue($Key, $Value); $this.Remove($Key) }
    }
    foreach ($name in $methods.Keys) { $Cache.PSObject.Methods.Add([psscriptmethod]::new($name, $methods[$name])) }
}

$domain = [AppDomain]::CurrentDomain
if ($null -eq $global:DevRunCache) { $global:DevRunCache = @{} }
if ($global:DevRunCache -is [hashtable] -and -not $global:DevRunCache.PSObject.Methods['TryAdd']) { Add-TryMethod $global:DevRunCache }
if ($Call.Action -eq 'Conclude') {
    $open = $domain.GetData('Paddock.Call')
    if ($open) { Get-Section $open.Entry }
    $cause = Complete-Call
    if ($cause -is [Management.Automation.IContainsErrorRecord]) { $cause = $cause.ErrorRecord }
    if ($cause) { [IO.File]::WriteAllText($Call.AnswerFile, "$($cause.Exception.GetType().Name): $cause") }
    return
}
$null = Complete-Call
if (-not $domain.GetData('Paddock.Variables')) { $domain.SetData('Paddock.Variables', [Environment]::GetEnvironmentVariables()) }
if ($Call.Action -eq 'Variables') {
    return [IO.File]::WriteAllText($Call.AnswerFile, @(Get-Change $domain.GetData('Paddock.Variables')) -join "`0")
}
if ($Call.Action -eq 'Store') {
    $Call.Entry.Timestamp = [datetime]::Parse($Call.Entry.Timestamp)
    $global:DevRunCache[$Call.Key] = $Call.Entry
    return Set-Change $Call.Env @{}
}

foreach ($module in $Call.OwnModules) { if (-not (Get-Module $module)) { Import-Module $module -Global } }
$global:DevRunCacheCounter = $Call.Counter
$invocation = Get-Invocation
$failed = -not $invocation
if ($invocation) {
    $entry = @{ Script = $Call.Script; Timestamp = [datetime]::Now; ExitCode = 0 }
    foreach ($stream in 'Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information') { $entry[$stream] = [Collections.Generic.List[object]]::new() }
    # A function that is given the name of an entry is there to read it, so that stays.
    $reads = $invocation.Name -is [string] -and $invocation.Name -eq $Call.Key -and $global:DevRunCache.ContainsKey($Call.Key)
    Start-Call $entry $(if ($reads) { '' } else { $Call.Key }) $Call.Programs $Call.Env
    $arguments = $invocation.Arguments
    # The loop is where a `break` or `continue` ends that is in no loop of the script's own.
    . { do { . $invocation.Session $invocation.Block @arguments | Save-Output $entry } while ($false) } *>&1 | Save-Record $entry
    Complete-Call -Finished
    Get-Section $entry
    # The session's hook wraps the status that was there before this call.
    $programFailed = $global:LASTEXITCODE -and $global:LASTEXITCODE -isnot [psobject]
    # A script that goes on after a program has failed has dealt with that. A mode has no other way to tell.
    $failed = $entry.ExitCode -or ($programFailed -and ($Call.Mode -or -not $domain.GetData('Paddock.Succeeded')))
    $entry.ExitCode = if ($programFailed) { $global:LASTEXITCODE } else { [int] $failed }
}
if ($failed) {
    $ErrorActionPreference = 'Ignore' # this only sets $?
    $PSCmdlet.WriteError([Management.Automation.ErrorRecord]::new([Exception]::new(), 'Failed', 'NotSpecified', $null))
}
