# Running registered scripts.

# Emits the script's merged records, and sets ExitCode and Duration in Result.
function Invoke-ScriptRow([string] $Name, [Management.Automation.SessionState] $Caller, [hashtable] $Result, [bool] $Update) {
    $row = (Get-ScriptTable)[$Name]
    $clock = [Diagnostics.Stopwatch]::StartNew()
    Invoke-Merged $row.Script $Caller $Result
    $Result.Duration = $clock.Elapsed
    if ($Update) { $row.ExitCode, $row.Timestamp = $Result.ExitCode, (Format-Timestamp) }
}

function New-ScriptResult([string] $Name, [hashtable] $Result, [object[]] $Records) {
    $success = $Result.ExitCode -eq 0
    [pscustomobject] @{
        PSTypeName = 'AgentBlocks.ScriptResult'
        Script = $Name; Status = if ($success) { 'Success' } else { 'Failed' }; ExitCode = $Result.ExitCode
        Name = $Name; Success = $success; Duration = $Result.Duration; Output = @(ConvertTo-Line $Records)
    }
}

function Invoke-DevScript {
    <#
    .SYNOPSIS
    Runs a registered script in your session, and sets $LASTEXITCODE.
    .DESCRIPTION
    The script's output goes to the host, and not into the pipeline, unless you ask for it.
    .PARAMETER Name
    The script's name.
    .PARAMETER UpdateMetadata
    Notes this run's exit code and time in the registry.
    .PARAMETER PassThru
    Returns the script's output.
    .PARAMETER AsResult
    Shows nothing, and returns a result such as Invoke-DevScriptChain returns.
    .EXAMPLE
    Invoke-DevScript build -UpdateMetadata -PassThru | Find-Errors
    #>
    [CmdletBinding()]
    param([Parameter(Mandatory)] [string] $Name, [switch] $UpdateMetadata, [switch] $PassThru, [switch] $AsResult)
    if (-not (Get-ScriptTable).ContainsKey($Name)) { return Write-NotFound $PSCmdlet (Format-ScriptMiss $Name) }
    $caller, $result = $PSCmdlet.SessionState, @{}
    if ($AsResult) {
        $records = @(Invoke-ScriptRow $Name $caller $result $UpdateMetadata)
        return New-ScriptResult $Name $result $records
    }
    if ($PassThru) {
        Invoke-ScriptRow $Name $caller $result $UpdateMetadata | Split-Merged $PSCmdlet
    } else {
        Invoke-ScriptRow $Name $caller $result $UpdateMetadata | Split-Merged $PSCmdlet | Out-String -Stream | Write-Host
    }
    if ($UpdateMetadata) { Write-Host "Updated metadata for script '$Name'" }
}

# Runs one script of a chain, which its first PowerShell error ends, and returns its result.
function Invoke-ChainStep([string] $Name, [Management.Automation.PSCmdlet] $Cmdlet, [bool] $Update) {
    if (-not (Get-ScriptTable).ContainsKey($Name)) {
        Write-NotFound $Cmdlet (Format-ScriptMiss $Name)
        $global:LASTEXITCODE = 1
        return New-ScriptResult $Name @{ ExitCode = 1; Duration = [timespan]::Zero }
    }
    $caller, $result = $Cmdlet.SessionState, @{}
    $records = [Collections.Generic.List[object]]::new()
    $preference = $caller.PSVariable.GetValue('ErrorActionPreference')
    try {
        # Before 7.2, Stop would also end a script whose program writes to stderr.
        if ($PSVersionTable.PSVersion -ge [version] '7.2') { $caller.PSVariable.Set('ErrorActionPreference', 'Stop') }
        Invoke-ScriptRow $Name $caller $result $Update | ForEach-Object { $records.Add($_) }
    } finally {
        $caller.PSVariable.Set('ErrorActionPreference', $preference)
    }
    $null = $records | Split-Merged $Cmdlet
    if ($Update) { Write-Host "Updated metadata for script '$Name'" }
    New-ScriptResult $Name $result $records
}

function Invoke-DevScriptChain {
    <#
    .SYNOPSIS
    Runs registered scripts in order until one fails, and returns a result for each that ran.
    .DESCRIPTION
    A script fails by its exit code, by its first PowerShell error, which ends it, or by being unknown.
    A failure is a warning. A result has Script (also as Name), Status (Success or Failed), Success,
    ExitCode, Duration and Output (the lines of all streams).
    .PARAMETER Names
    The scripts' names.
    .PARAMETER ContinueOnError
    Goes on after a failure.
    .PARAMETER UpdateMetadata
    Notes each run's exit code and time in the registry.
    .EXAMPLE
    Invoke-DevScriptChain build, test
    #>
    [CmdletBinding()]
    param([Parameter(Mandatory)] [string[]] $Names, [switch] $ContinueOnError, [switch] $UpdateMetadata)
    $results = @(foreach ($name in $Names) {
            Write-Host "`nExecuting: $name"
            $result = Invoke-ChainStep $name $PSCmdlet $UpdateMetadata
            $result
            if ($result.Success) { continue }
            $next = if ($ContinueOnError) { 'Continuing...' } else { 'Stopping chain.' }
            Write-Warning "Script '$name' failed with exit code $($result.ExitCode). $next"
            if (-not $ContinueOnError) { break }
        })
    $successes = $results.Where({ $_.Success }).Count
    "`nChain Summary:", "Total scripts: $($Names.Count)", "Executed: $($results.Count)",
    "Successful: $successes", "Failed: $($results.Count - $successes)" | Write-Host
    $results
}
