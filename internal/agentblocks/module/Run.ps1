# Running code in the caller's session, with its streams captured.

# Runs Script in the caller's session, and emits the records of all its streams as output. Sets
# Result.ExitCode. The text runs from a file, so that its `exit` does not end the session.
function Invoke-Merged([string] $Script, [Management.Automation.SessionState] $Caller, [hashtable] $Result) {
    $scope = [psmoduleinfo]::new($false)
    $scope.SessionState = $Caller
    $reserved = [IO.Path]::GetTempFileName() # readable by its owner alone
    $path = "$reserved.ps1"
    $failed = $false
    $global:LASTEXITCODE = $null
    try {
        $null = [scriptblock]::Create($Script) # a syntax error then names no temporary file
        [IO.File]::Move($reserved, $path)
        [IO.File]::WriteAllText($path, $Script, [Text.UTF8Encoding]::new($true))
        . $scope ([scriptblock]::Create(". $(ConvertTo-Literal $path)")) *>&1 | ForEach-Object {
            if ($_ -is [Management.Automation.ErrorRecord] -and -not (Test-NativeError $_)) { $failed = $true }
            , $_
        }
    } catch {
        $_
        if (-not $global:LASTEXITCODE) { $global:LASTEXITCODE = 1 }
    } finally {
        [IO.File]::Delete($reserved)
        [IO.File]::Delete($path)
    }
    if ($null -eq $global:LASTEXITCODE) { $global:LASTEXITCODE = [int] $failed }
    $Result.ExitCode = $global:LASTEXITCODE
}

function ConvertTo-Literal([string] $Text) {
    "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($Text) + "'"
}

# A program's stderr arrives as error records, but is no sign of failure.
function Test-NativeError([Management.Automation.ErrorRecord] $Record) {
    $Record.FullyQualifiedErrorId -like 'NativeCommandError*'
}

# Writes each merged record to the stream of Cmdlet that it came from.
function Split-Merged {
    param([Parameter(Position = 0)] [Management.Automation.PSCmdlet] $Cmdlet, [Parameter(ValueFromPipeline)] [object] $Record)
    process {
        if ($Record -is [Management.Automation.ErrorRecord]) {
            $wouldStopForStderr = $ErrorActionPreference -eq 'Stop' -and (Test-NativeError $Record)
            if ($wouldStopForStderr) { Write-Error -ErrorRecord $Record -ErrorAction Continue } else { $Cmdlet.WriteError($Record) }
        } elseif ($Record -is [Management.Automation.WarningRecord]) { $Cmdlet.WriteWarning($Record.Message) }
        elseif ($Record -is [Management.Automation.VerboseRecord]) { Write-Verbose $Record.Message -Verbose }
        elseif ($Record -is [Management.Automation.DebugRecord]) { $DebugPreference = 'Continue'; Write-Debug $Record.Message }
        elseif ($Record -is [Management.Automation.InformationRecord]) { Write-Host "$Record" }
        else { , $Record }
    }
}

function Invoke-DevRun {
    <#
    .SYNOPSIS
    Runs a script, caches every stream, and returns a summary of counts and the commonest lines.
    .DESCRIPTION
    The script runs in your session, so its variables stay. A terminating error or `exit` ends the
    script alone. What it wrote is cached even if it is interrupted.
    .PARAMETER Script
    The PowerShell code.
    .PARAMETER Name
    The key in the cache. The default is the first free one of run_1, run_2 and so on.
    .PARAMETER Streams
    The streams whose commonest lines are in the summary. Progress is always empty.
    .EXAMPLE
    Invoke-DevRun 'dotnet build' build -Streams Output, Error
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Script,
        [string] $Name,
        [ValidateSet('Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information', 'Progress')] [string[]] $Streams = @('Error', 'Warning')
    )
    for ($n = 1; -not $Name; $n++) {
        if (-not (Get-Cache).ContainsKey("run_$n")) { $Name = "run_$n" }
    }
    $entry = @{ Script = $Script; Timestamp = [datetime]::Now; Progress = [string[]] @() }
    $items = @{}
    foreach ($stream in $script:StreamNames) { $items[$stream] = [Collections.Generic.List[object]]::new() }
    try {
        Invoke-Merged $Script $PSCmdlet.SessionState $entry | . {
            process {
                if ($_ -is [string]) { $items.Output.Add($_) }
                elseif ($_ -is [Management.Automation.ErrorRecord]) { $items.Error.Add($_) }
                elseif ($_ -is [Management.Automation.WarningRecord]) { $items.Warning.Add($_.Message) }
                elseif ($_ -is [Management.Automation.VerboseRecord]) { $items.Verbose.Add($_.Message) }
                elseif ($_ -is [Management.Automation.DebugRecord]) { $items.Debug.Add($_.Message) }
                elseif ($_ -is [Management.Automation.InformationRecord]) { $items.Information.Add("$_") }
                else { $items.Output.Add($_) }
            }
        }
    } finally {
        foreach ($stream in $script:StreamNames) { $entry[$stream] = [string[]] @(ConvertTo-Text $items[$stream]) }
        (Get-Cache)[$Name] = $entry
    }
    Format-RunSummary $Name $entry $Streams
}
