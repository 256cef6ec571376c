# The cache of runs, $global:DevRunCache. Paddock also fills it, so every key of an entry is optional.

function Get-Cache {
    if ($null -eq $global:DevRunCache) { $global:DevRunCache = @{} }
    $global:DevRunCache
}

# Returns the cached run, or nothing. The variable NAME_streams, with the streams as JSON, supplies
# one that is missing, and with Reload replaces one that is there.
function Find-CacheEntry([string] $Name, [switch] $Reload) {
    $cache = Get-Cache
    $json = [Environment]::GetEnvironmentVariable("${Name}_streams")
    if ($json -and ($Reload -or -not $cache.ContainsKey($Name))) {
        try {
            $streams = ConvertFrom-JsonText $json
        } catch {
            throw "The variable ${Name}_streams does not hold JSON: $($_.Exception.GetBaseException().Message)"
        }
        $entry = @{}
        foreach ($property in $streams.PSObject.Properties) { $entry[$property.Name] = $property.Value }
        $cache[$Name] = $entry
    }
    $cache[$Name]
}

function Format-CacheMiss([string] $Name) {
    "Nothing is cached as '$Name'. Cached: $(Format-Choice (Get-Cache).PSBase.Keys). A background process is cached once it has ended."
}

# A string[] is text already, and may hold a message of several lines as one item.
function Read-Stream([object] $Entry, [string] $Stream) {
    if ($Entry.$Stream -is [string[]]) { $Entry.$Stream } else { ConvertTo-Line $Entry.$Stream }
}

function Read-CachedRun([string] $Name) {
    $entry = Find-CacheEntry $Name
    foreach ($stream in $script:StreamNames) { ConvertTo-Line $entry.$stream }
}

# Returns the stream, or makes Cmdlet report that there is no such run.
function Read-NamedStream([Management.Automation.PSCmdlet] $Cmdlet, [string] $Name, [string] $Stream, [switch] $Reload) {
    $entry = Find-CacheEntry $Name -Reload:$Reload
    if ($null -eq $entry) { return Write-NotFound $Cmdlet (Format-CacheMiss $Name) }
    Read-Stream $entry $Stream
}

# Writes an error that does not end the caller's script.
function Write-NotFound([Management.Automation.PSCmdlet] $Cmdlet, [string] $Message) {
    $exception = [Management.Automation.ItemNotFoundException]::new($Message)
    $Cmdlet.WriteError([Management.Automation.ErrorRecord]::new($exception, 'NotFound', 'ObjectNotFound', $null))
}

function Get-StreamData {
    <#
    .SYNOPSIS
    Returns the lines of one stream of a cached run.
    .PARAMETER Name
    The key in the cache.
    .PARAMETER Stream
    Output, Error, Warning, Verbose, Debug or Information.
    .PARAMETER Force
    Reads the run again from the environment variable NAME_streams, if that is set.
    .EXAMPLE
    Get-StreamData build Error
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [ValidateSet('Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information')] [string] $Stream = 'Output',
        [switch] $Force
    )
    Read-NamedStream $PSCmdlet $Name $Stream -Reload:$Force
}

function Get-CachedStreamData {
    <#
    .SYNOPSIS
    Returns the lines of one stream of a cached run, as Get-StreamData does.
    .PARAMETER Name
    The key in the cache.
    .PARAMETER Stream
    Output, Error, Warning, Verbose, Debug or Information.
    .PARAMETER Force
    Reads the run again from the environment variable NAME_streams, if that is set.
    .EXAMPLE
    Get-CachedStreamData build Warning
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [ValidateSet('Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information')] [string] $Stream = 'Output',
        [switch] $Force
    )
    Read-NamedStream $PSCmdlet $Name $Stream -Reload:$Force
}

function Get-DevRunOutput {
    <#
    .SYNOPSIS
    Returns one stream of a cached run, or the whole entry. An unknown name is a terminating error.
    .PARAMETER Name
    The key in the cache.
    .PARAMETER Stream
    Output, Error, Warning, Verbose, Debug, Information, Progress (always empty), or All for the
    entry: a hashtable of the streams, Script, Timestamp and ExitCode.
    .EXAMPLE
    Get-DevRunOutput build Output | Find-Errors
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [ValidateSet('Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information', 'Progress', 'All')] [string] $Stream = 'Output'
    )
    $entry = Find-CacheEntry $Name
    if ($null -eq $entry) { throw (Format-CacheMiss $Name) }
    if ($Stream -eq 'All') { $entry } else { Read-Stream $entry $Stream }
}

function Get-BackgroundData {
    <#
    .SYNOPSIS
    Returns the stdout (Output) or stderr (Error) of a background process that has ended.
    .PARAMETER Name
    The key in the cache.
    .PARAMETER Stream
    Output, Error, Warning, Verbose, Debug or Information.
    .EXAMPLE
    Get-BackgroundData server Error
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [ValidateSet('Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information')] [string] $Stream = 'Output'
    )
    Read-NamedStream $PSCmdlet $Name $Stream
}

function Get-DevRunCacheList {
    <#
    .SYNOPSIS
    Lists the cached runs, newest first.
    .DESCRIPTION
    A row has Name, Timestamp, ExitCode, and the number of lines under each stream's name. The first three
    of those are also called OutputLines, ErrorCount and WarningCount.
    .EXAMPLE
    Get-DevRunCacheList | Where-Object ErrorCount
    #>
    [CmdletBinding()]
    param()
    $rows = foreach ($name in (Get-Cache).PSBase.Keys) {
        $entry = Find-CacheEntry $name
        $row = [ordered] @{ PSTypeName = 'AgentBlocks.CachedRun'; Name = $name; Timestamp = $entry.Timestamp; ExitCode = $entry.ExitCode }
        foreach ($stream in $script:StreamNames) { $row[$stream] = @(Read-Stream $entry $stream).Count }
        $row.OutputLines, $row.ErrorCount, $row.WarningCount = $row.Output, $row.Error, $row.Warning
        [pscustomobject] $row
    }
    if (-not $rows) { return Write-Host 'No cached executions' }
    $rows | Sort-Object @{ Expression = 'Timestamp'; Descending = $true }, Name
}

function Get-DevRunCacheStats {
    <#
    .SYNOPSIS
    Reports what the cache and the script registry hold.
    .DESCRIPTION
    The result has Entries, Lines and Characters of the cache, its Names, and the registered Scripts.
    .EXAMPLE
    (Get-DevRunCacheStats).Lines
    #>
    [CmdletBinding()]
    param()
    $stats = [pscustomobject] @{
        PSTypeName = 'AgentBlocks.CacheStats'; Entries = 0; Lines = 0; Characters = 0
        Names = @((Get-Cache).PSBase.Keys | Sort-Object); Scripts = @(Get-ScriptSummary '*')
    }
    foreach ($name in $stats.Names) {
        $stats.Entries++
        foreach ($line in Read-CachedRun $name) {
            $stats.Lines++
            $stats.Characters += $line.Length
        }
    }
    $stats
}

function Clear-DevRunCache {
    <#
    .SYNOPSIS
    Removes one cached run, or all of them. An unknown name is a warning.
    .PARAMETER Name
    The key to remove. Without it, the whole cache is emptied.
    .EXAMPLE
    Clear-DevRunCache build
    #>
    [CmdletBinding()]
    param([ValidateNotNullOrEmpty()] [string] $Name)
    $cache = Get-Cache
    if (-not $Name) {
        $count = $cache.PSBase.Count
        $cache.Clear()
        Write-Host "Cleared all DevRun cache ($count entries)"
    } elseif ($cache.ContainsKey($Name)) {
        ([Collections.IDictionary] $cache).Remove($Name)
        Write-Host "Cleared cache for '$Name'"
    } else {
        Write-Warning (Format-CacheMiss $Name)
    }
}
