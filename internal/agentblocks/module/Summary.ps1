# Summaries of a cached run.

# Returns a line such as "build: exit 1; lines: Output 500, Error 1, Warning 0".
function Format-RunStatus([string] $Name, [object] $Entry) {
    $counts = foreach ($stream in $script:StreamNames) {
        $count = @(Read-Stream $Entry $stream).Count
        if ($count -or $stream -in 'Output', 'Error', 'Warning') { "$stream $count" }
    }
    $status = if ($null -ne $Entry.ExitCode) { "exit $($Entry.ExitCode); " }
    "${Name}: ${status}lines: $($counts -join ', ')"
}

function Measure-Unique([string[]] $Lines) {
    [Collections.Generic.HashSet[string]]::new($Lines).Count
}

# Returns Count and Item of the commonest lines that are not blank. Equally common ones are in alphabetical order,
# as in pwsh-repl. Beyond 16 different lines its order is arbitrary, so there the earliest come first.
function Get-Commonest([string[]] $Lines, [int] $Top) {
    $counts = [Collections.Generic.Dictionary[string, int]]::new([StringComparer]::OrdinalIgnoreCase)
    $different = @(foreach ($line in $Lines -match '\S') {
        if (-not $counts.ContainsKey($line)) { $line }
        $counts[$line] += 1
    })
    if ($different.Count -le 16) { $different = $different | Sort-Object }
    $groups = @(foreach ($line in $different) { [pscustomobject] @{ Count = $counts[$line]; Item = $line } })
    Get-Ranked $groups | Select-Object -First $Top |
        ForEach-Object { [pscustomobject] @{ Count = $_.Count; Item = Limit-Text $_.Item 400 } }
}

function Limit-Text([string] $Text, [int] $Length) {
    if ($Text.Length -gt $Length) { $Text.Substring(0, $Length - 3) + '...' } else { $Text }
}

# Returns what Invoke-DevRun prints, as one string. Scripts match its labels and counts.
function Format-RunSummary([string] $Name, [hashtable] $Entry, [string[]] $Streams) {
    $lines = @(
        "Script: $(Limit-Text $Entry.Script 50)", ''
        foreach ($stream in $Streams) {
            $items = $Entry[$stream]
            if (-not $items.Count) { continue }
            '{0}s: {1,6}  ({2} unique)' -f $stream, $items.Count, (Measure-Unique $items)
            $commonest = @(Get-Commonest $items 5)
            if (-not $commonest) { continue }
            '', "Top ${stream}s:"
            foreach ($group in $commonest) { '  {0,2}x: {1}' -f $group.Count, $group.Item }
            ''
        }
        ('Output: {0,6} lines' -f $Entry.Output.Count), ''
        "Stored: `$global:DevRunCache[$(ConvertTo-Literal $Name)]"
        "Retrieve: Get-DevRunOutput -Name $(ConvertTo-Literal $Name) -Stream 'Error'"
        Format-RunStatus $Name $Entry
    )
    $lines -join [Environment]::NewLine
}

function Show-StreamSummary {
    <#
    .SYNOPSIS
    Returns a cached run's commonest lines, as Format-Count writes them.
    .DESCRIPTION
    The exit code, the line counts and the headings go to the host, and not into the pipeline.
    .PARAMETER Name
    The key in the cache.
    .PARAMETER Streams
    The streams whose commonest lines are returned.
    .PARAMETER TopCount
    How many lines to return of each.
    .EXAMPLE
    Show-StreamSummary build Output -TopCount 10
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [ValidateSet('Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information')] [string[]] $Streams = @('Error', 'Warning'),
        [ValidateRange(0, [int]::MaxValue)] [int] $TopCount = 5
    )
    $entry = Find-CacheEntry $Name
    if ($null -eq $entry) { return Write-NotFound $PSCmdlet (Format-CacheMiss $Name) }
    Write-Host (Format-RunStatus $Name $entry)
    foreach ($stream in $Streams) {
        $items = @(Read-Stream $entry $stream)
        if (-not $items.Count) { continue }
        Write-Host "`n${stream}s: $($items.Count) ($(Measure-Unique $items) unique)"
        $commonest = @(Get-Commonest $items $TopCount)
        if (-not $commonest) { continue }
        Write-Host "`nTop ${stream}s:"
        $commonest | Format-Count
    }
}
