# What a session has stored: patterns, scripts and results. It is global, to outlast a new import, and
# because scripts read and fill $global:BrickStore themselves.

# Returns a table that keeps its order, and answers ContainsKey as a hashtable does.
function New-StoreTable {
    $table = [ordered] @{}
    Add-Member -InputObject $table ScriptMethod ContainsKey { $this.Contains($args[0]) }
    $table
}

# Leaves the built-in patterns in Table, and no others.
function Reset-Pattern([Collections.IDictionary] $Table) {
    $Table.Clear()
    foreach ($pattern in (Get-DefaultPattern).Values) { $Table[$pattern.Name] = $pattern.PSObject.Copy() }
}

function Get-Store {
    if ($null -eq $global:BrickStore) { $global:BrickStore = @{} }
    $global:BrickStore.Scripts = Get-ScriptTable
    foreach ($kind in 'Patterns', 'Results', 'Chains') {
        if ($null -ne $global:BrickStore[$kind]) { continue }
        $global:BrickStore[$kind] = New-StoreTable
        if ($kind -eq 'Patterns') { Reset-Pattern $global:BrickStore.Patterns }
    }
    $global:BrickStore
}

# Returns the names in one of the store's tables, without those of the unchanged built-in patterns.
function Get-StoredName([string] $Kind) {
    $table = (Get-Store)[$Kind]
    foreach ($name in $table.PSBase.Keys) {
        if ($Kind -ne 'Patterns' -or -not (Test-DefaultPattern $table[$name])) { $name }
    }
}

function Save-Project {
    <#
    .SYNOPSIS
    Saves the patterns, the scripts and the results of Set-EnvironmentTee as JSON, and returns the file.
    .DESCRIPTION
    The built-in patterns are saved too, because pwsh-repl keeps only the file's patterns when it loads one.
    .PARAMETER Path
    The file.
    .EXAMPLE
    Save-Project
    #>
    [CmdletBinding()]
    param([ValidateNotNullOrEmpty()] [string] $Path = '.brickyard.json')
    $store = Get-Store
    $patterns = [ordered] @{}
    foreach ($entry in $store.Patterns.GetEnumerator()) {
        $pattern = $entry.Value
        $patterns[$entry.Key] = [ordered] @{ Pattern = $pattern.Pattern; Description = $pattern.Description; Category = $pattern.Category }
    }
    $project = [ordered] @{ Version = '1.0'; CreatedAt = Format-Timestamp; PatternCount = $patterns.PSBase.Count; Patterns = $patterns }
    $scripts = @(Get-SavedScript)
    if ($scripts) { $project.Scripts = $scripts }
    $results = @(foreach ($entry in $store.Results.GetEnumerator()) {
        if ($null -ne $entry.Value.Text) { [ordered] @{ Name = $entry.Key; Text = $entry.Value.Text } }
    })
    if ($results) { $project.Results = $results }
    try {
        Write-TextFile $Path (Join-Line '' (ConvertTo-Json $project -Depth 4))
    } catch {
        Write-Error "$_"
        return
    }
    Write-Host "Saved $($project.PatternCount) patterns to $Path"
    Get-Item -LiteralPath $Path -Force
}

# Returns a file's patterns, which are either an object with a key for each name or a list of named rows.
function ConvertFrom-SavedPattern([object] $Saved) {
    if ($Saved -is [array]) {
        foreach ($row in $Saved) {
            if (-not $row.Name -or -not $row.Pattern) { throw 'a pattern lacks its Name or Pattern' }
            New-Pattern $row.Name $row.Pattern $row.Description $row.Category
        }
        return
    }
    foreach ($entry in $Saved.PSObject.Properties) {
        try {
            if (-not $entry.Value.Pattern) { throw 'It has no Pattern.' }
            New-Pattern $entry.Name $entry.Value.Pattern $entry.Value.Description $entry.Value.Category
        } catch {
            Write-Warning "Skipping invalid pattern '$($entry.Name)': $_"
        }
    }
}

# Returns a file's rows by kind. There is no key Scripts if the file has none.
function Read-Project([string] $Path) {
    $project = Read-Json $Path
    $hasPatterns = $project.Patterns -is [array] -or $project.Patterns -is [Management.Automation.PSCustomObject]
    $isKnown = if ($null -eq $project.Version) { $hasPatterns } else { "$($project.Version)" -match '^1(\.\d+)*$' }
    if (-not $isKnown) { throw 'it is not a version 1 file from Save-Project' }
    if ($null -ne $project.Patterns -and -not $hasPatterns) { throw 'its Patterns are neither an object nor a list' }
    $rows = @{ Patterns = @(ConvertFrom-SavedPattern $project.Patterns) }
    $rows.Results = @(foreach ($row in $project.Results) {
        if (-not $row.Name) { throw 'a result lacks its Name' }
        [pscustomobject] @{ Name = "$($row.Name)"; Text = "$($row.Text)" }
    })
    if ($null -ne $project.Scripts) {
        $rows.Scripts = @(foreach ($row in $project.Scripts) {
            if (-not $row.Name -or -not $row.Script) { throw 'a script lacks its Name or Script' }
            New-ScriptRow $row.Name $row.Script $row.ExitCode $row.Dependencies $row.Timestamp
        })
    }
    $rows
}

function Import-Project {
    <#
    .SYNOPSIS
    Loads what Save-Project saved, here or in pwsh-repl. It runs nothing and sets no environment variable.
    .DESCRIPTION
    The file replaces the session's own patterns and results, and its scripts if the file has any.
    A built-in pattern stays unless the file has one of that name.
    .PARAMETER Path
    The file. An invalid pattern is skipped with a warning. If the file is invalid, nothing changes.
    .PARAMETER Merge
    Keeps what the session has stored under other names.
    .EXAMPLE
    Import-Project -Merge
    #>
    [CmdletBinding()]
    param([ValidateNotNullOrEmpty()] [string] $Path = '.brickyard.json', [switch] $Merge)
    if (-not (Test-Path -LiteralPath $Path)) {
        Write-Warning "File not found: $Path"
        return
    }
    try {
        $loaded = Read-Project $Path
    } catch {
        Write-Error "Cannot import '$Path', so nothing has changed: $($_.Exception.GetBaseException().Message)"
        return
    }
    $store = Get-Store
    foreach ($kind in $loaded.Keys) {
        if (-not $Merge) {
            if ($kind -eq 'Patterns') { Reset-Pattern $store.Patterns } else { $store[$kind].Clear() }
        }
        foreach ($row in $loaded[$kind]) { $store[$kind][$row.Name] = $row }
    }
    Write-Host "Loaded $($loaded.Patterns.Count) patterns from $Path"
}

function Write-StoreReport([string] $Category, [bool] $Detailed) {
    $store = Get-Store
    $patterns = Get-Patterns -Category $Category | Sort-Object Category, Name
    $lines = @(
        '', 'BrickStore State', '================'
        foreach ($kind in 'Patterns', 'Results', 'Chains') { "${kind}:".PadRight(10) + $store[$kind].PSBase.Count }
        ''
        if ($patterns) { 'Patterns:' }
        foreach ($pattern in $patterns) {
            $title = "  [$($pattern.Category)] $($pattern.Name)"
            if ($Detailed) { $title, "    Description: $($pattern.Description)", "    Pattern: $($pattern.Pattern)", '' }
            else { "$title - $($pattern.Description)" }
        }
        if ($store.Results.PSBase.Count) { '', 'Stored Results:' }
        foreach ($name in $store.Results.PSBase.Keys) { "  $name" }
        ''
    )
    $lines | Write-Host
}

function Get-BrickStore {
    <#
    .SYNOPSIS
    Prints the store's counts and patterns, and returns Category, Count and Names for what the session has added.
    .PARAMETER Category
    All, Patterns (the session's own), Scripts or Results returns those and prints nothing.
    A category of patterns, as for Get-Patterns, prints those patterns and returns nothing.
    .PARAMETER Detailed
    Prints each pattern's expression, and returns Category, Name and Value for each item.
    .EXAMPLE
    Get-BrickStore Results -Detailed
    .EXAMPLE
    Get-BrickStore -Category lint
    #>
    [CmdletBinding()]
    param([string] $Category, [switch] $Detailed)
    $fields = [ordered] @{ Patterns = 'Pattern'; Scripts = 'Script'; Results = 'Text' }
    $kinds = @($fields.Keys | Where-Object { $Category -in '', 'All', $_ })
    if (-not $kinds -and -not (Get-Patterns -Category $Category)) {
        throw "No pattern has the category '$Category'. Give one of theirs, or All, Patterns, Scripts or Results."
    }
    if (-not $Category -or -not $kinds) { Write-StoreReport $Category $Detailed }
    foreach ($kind in $kinds) {
        $names = @(Get-StoredName $kind)
        if (-not $Detailed) {
            [pscustomobject] @{ Category = $kind; Count = $names.Count; Names = $names }
            continue
        }
        foreach ($name in $names) {
            $row = (Get-Store)[$kind][$name]
            $value = $row.($fields[$kind])
            if ($null -eq $value) { $value = $row.Sample }
            [pscustomobject] @{ Category = $kind; Name = $name; Value = $value }
        }
    }
}

function Remove-StoredResult([string] $Name) {
    $results = (Get-Store).Results
    $row = $results[$Name]
    if ($row.Name -and $null -ne $row.Text) {
        $isUnchanged = "$([Environment]::GetEnvironmentVariable($row.Name))".TrimEnd() -ceq "$($row.Text)".TrimEnd()
        if ($isUnchanged) { Remove-EnvironmentVariable $row.Name }
    }
    $results.Remove($Name)
}

function Remove-StoredPattern([string] $Name) {
    $table = (Get-Store).Patterns
    $default = (Get-DefaultPattern)[$Name]
    if ($default) { $table[$Name] = $default.PSObject.Copy() } else { $table.Remove($Name) }
}

function Clear-Stored {
    <#
    .SYNOPSIS
    Removes stored results and their environment variables, and on request the session's own patterns.
    .PARAMETER Name
    The one to remove. Without it, all of them go.
    .PARAMETER Patterns
    Also removes patterns. The built-in patterns stay, and those that were replaced come back.
    .EXAMPLE
    Clear-Stored -Patterns
    #>
    [CmdletBinding()]
    param([ValidateNotNullOrEmpty()] [string] $Name, [switch] $Patterns)
    $results = @(Get-StoredName Results)
    $own = @(if ($Patterns) { Get-StoredName Patterns })
    if (-not $Name) {
        foreach ($key in $results) { Remove-StoredResult $key }
        Write-Host "Cleared all stored results ($($results.Count) items)"
        if ($Patterns) {
            Reset-Pattern (Get-Store).Patterns
            Write-Host "Cleared all patterns ($($own.Count) items)"
        }
        return
    }
    if ($Name -notin $results + $own) { Write-Warning "Result not found: $Name. Stored: $(Format-Choice ($results + $own))." }
    if ($Name -in $results) {
        Remove-StoredResult $Name
        Write-Host "Cleared stored result: $Name"
    }
    if ($Name -in $own) {
        Remove-StoredPattern $Name
        Write-Host "Cleared pattern: $Name"
    }
}

$null = Get-Store # for scripts that read the variable before they use a command of the store
