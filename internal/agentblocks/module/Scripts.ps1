# The registry of named scripts, $global:DevRunScripts. It is also the store's table of scripts.

function Get-ScriptTable {
    if ($null -eq $global:DevRunScripts) {
        $global:DevRunScripts = [Collections.Concurrent.ConcurrentDictionary[string, object]]::new([StringComparer]::OrdinalIgnoreCase)
    }
    $global:DevRunScripts
}

function Format-Timestamp([datetime] $Time = [datetime]::Now) {
    $Time.ToString('yyyy-MM-dd HH:mm:ss', [cultureinfo]::InvariantCulture)
}

function New-ScriptRow([string] $Name, [string] $Script, [Nullable[int]] $ExitCode, [string[]] $Dependencies, [datetime] $Timestamp) {
    @{
        Name = $Name; Timestamp = Format-Timestamp $Timestamp; ExitCode = $ExitCode
        Dependencies = [string[]] @($Dependencies | Where-Object { $_ }); Script = $Script
    }
}

function Format-ScriptMiss([string] $Name) {
    "Script '$Name' not found in registry. Registered: $(Format-Choice (Get-ScriptTable).PSBase.Keys). Add-DevScript adds one."
}

# Returns the scripts whose names match Filter, as Get-DevScripts does.
function Get-ScriptSummary([string] $Filter, [switch] $Detailed) {
    $table = Get-ScriptTable
    foreach ($name in $table.PSBase.Keys | Where-Object { Test-Name $_ $Filter } | Sort-Object) {
        $row = $table[$name]
        $summary = [ordered] @{
            PSTypeName = if ($Detailed) { 'AgentBlocks.ScriptDetail' } else { 'AgentBlocks.Script' }
            Name = $name; Timestamp = $row.Timestamp; ExitCode = $row.ExitCode; Dependencies = $row.Dependencies -join ', '
            Time = $row.Timestamp -as [datetime]; DependencyNames = [string[]] @($row.Dependencies | Where-Object { $_ })
        }
        if ($Detailed) { $summary.Script = $row.Script }
        [pscustomobject] $summary
    }
}

# Returns the scripts in the form that a project file holds.
function Get-SavedScript {
    foreach ($row in Get-ScriptSummary '*' -Detailed) {
        $time = if ($row.Time) { $row.Time } else { [datetime]::Now }
        [ordered] @{ Name = $row.Name; Script = $row.Script; ExitCode = $row.ExitCode; Dependencies = $row.DependencyNames; Timestamp = $time.ToString('o') }
    }
}

function Add-DevScript {
    <#
    .SYNOPSIS
    Registers a script under a name, replacing any of that name. It does not run it.
    .PARAMETER Name
    The name.
    .PARAMETER Script
    The PowerShell code.
    .PARAMETER ExitCode
    The exit code of its last run. The default is 0.
    .PARAMETER Dependencies
    The names of scripts that it relies on. They are a note, and are not run for you.
    .EXAMPLE
    Add-DevScript test 'dotnet test' -Dependencies build
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [Parameter(Mandatory)] [string] $Script,
        [Nullable[int]] $ExitCode = 0,
        [string[]] $Dependencies
    )
    (Get-ScriptTable)[$Name] = New-ScriptRow $Name $Script $ExitCode $Dependencies ([datetime]::Now)
    Write-Host "Registered script '$Name'"
}

function Update-DevScriptMetadata {
    <#
    .SYNOPSIS
    Changes what is noted about a registered script.
    .PARAMETER Name
    The script's name.
    .PARAMETER ExitCode
    The exit code of its last run.
    .PARAMETER Dependencies
    The names of scripts that it relies on.
    .PARAMETER UpdateTimestamp
    Sets its timestamp to now.
    .EXAMPLE
    Update-DevScriptMetadata build -ExitCode 0 -UpdateTimestamp
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [int] $ExitCode,
        [string[]] $Dependencies,
        [switch] $UpdateTimestamp
    )
    $row = (Get-ScriptTable)[$Name]
    if (-not $row) { return Write-NotFound $PSCmdlet (Format-ScriptMiss $Name) }
    if ($PSBoundParameters.ContainsKey('ExitCode')) { $row.ExitCode = $ExitCode }
    if ($PSBoundParameters.ContainsKey('Dependencies')) { $row.Dependencies = $Dependencies }
    if ($UpdateTimestamp) { $row.Timestamp = Format-Timestamp }
    Write-Host "Updated metadata for script '$Name'"
}

function Get-DevScripts {
    <#
    .SYNOPSIS
    Returns the registered scripts, in the order of their names.
    .DESCRIPTION
    A row has Name, ExitCode, Timestamp and Dependencies. The last two are text; Time and DependencyNames
    have them as a date and an array.
    .PARAMETER Name
    A name, with or without wildcards.
    .PARAMETER Detailed
    Adds each script's code, as Script.
    .EXAMPLE
    Get-DevScripts build -Detailed
    #>
    [CmdletBinding()]
    param([string] $Name, [switch] $Detailed)
    if (-not (Get-ScriptTable).PSBase.Count) { return Write-Host 'No scripts registered' }
    if (-not $Name) { $Name = '*' }
    $rows = @(Get-ScriptSummary $Name -Detailed:$Detailed)
    if (-not $rows -and $Name -notmatch '[*?]') { Write-Warning (Format-ScriptMiss $Name) }
    $rows
}

function Remove-DevScript {
    <#
    .SYNOPSIS
    Removes a registered script. An unknown name is a warning.
    .PARAMETER Name
    The script's name.
    .EXAMPLE
    Remove-DevScript build
    #>
    [CmdletBinding()]
    param([Parameter(Mandatory)] [string] $Name)
    if ((Get-ScriptTable).TryRemove($Name, [ref] $null)) {
        Write-Host "Removed script '$Name' from registry"
    } else {
        Write-Warning (Format-ScriptMiss $Name)
    }
}
