# Named patterns: the built-in ones, which extend the digest's table, and the session's own.

# Returns a pattern as the store keeps it. It throws if Pattern is not a regular expression.
function New-Pattern([string] $Name, [string] $Pattern, [string] $Description, [string] $Category) {
    $null = New-Regex $Pattern
    [pscustomobject] @{ Name = $Name; Pattern = $Pattern; Description = $Description; Category = $Category; CreatedAt = Format-Timestamp }
}

# Returns the entries of the digest's table by name, in its order.
function Get-DigestTable {
    if (-not $script:DigestTable) {
        $table = [ordered] @{}
        $entries = ConvertFrom-Json ([IO.File]::ReadAllText("$PSScriptRoot/patterns.json"))
        foreach ($entry in $entries) { $table[$entry.name] = $entry }
        $script:DigestTable = $table
    }
    $script:DigestTable
}

# Returns a pattern with its compiled expression, and the hints of its Entry in the digest's table, if any.
function ConvertTo-PatternRow([string] $Name, [string] $Pattern, [object] $Entry) {
    [pscustomobject] @{
        Name = $Name; Pattern = $Pattern; Regex = New-Regex $Pattern; Category = $Entry.category
        Severity = $Entry.severity; Detail = $Entry.detail; Ignore = $Entry.ignore; NeedsDetail = [bool] $Entry.needsDetail
    }
}

# Returns the digest's own strict patterns, or the one of that name.
function Get-BuiltinPattern([string] $Name) {
    if (-not $script:BuiltinPatterns) {
        $script:BuiltinPatterns = foreach ($entry in (Get-DigestTable).Values) { ConvertTo-PatternRow $entry.name $entry.regex $entry }
    }
    if ($Name) { $script:BuiltinPatterns.Where({ $_.Name -eq $Name }) } else { $script:BuiltinPatterns }
}

# Returns an expression that tries Form and then Strict at each line of a text. Groups are numbered where
# they first appear, so Groups are declared first, in a part that is repeated zero times.
function Join-Form([string[]] $Groups, [string] $Form, [string] $Strict) {
    $order = if ($Groups) { '(?:(?<' + ($Groups -join '>)(?<') + '>)){0}' }
    $withinLine = $Strict.Replace('[^', '[^\n').Replace('^\s*', '^[ \t]*')
    "(?m)$order^$Form|$withinLine"
}

# Returns the built-in patterns as a new store has them, by name. Callers must not change them.
function Get-DefaultPattern {
    if (-not $script:DefaultPatterns) {
        $forms = & "$PSScriptRoot/PatternForms.ps1"
        $script:FormNames = @($forms.Keys)
        $table = [ordered] @{}
        $now = Format-Timestamp
        foreach ($entry in (Get-DigestTable).Values) {
            $category, $pattern = $entry.category, $entry.regex
            if ($forms.Contains($entry.name)) {
                $category, $groups, $form = $forms[$entry.name]
                $pattern = Join-Form (-split $groups) $form $entry.regex
            }
            $table[$entry.name] = [pscustomobject] @{
                Name = $entry.name; Pattern = $pattern; Description = $entry.description; Category = $category; CreatedAt = $now
            }
        }
        $script:DefaultPatterns = $table
    }
    $script:DefaultPatterns
}

function Test-DefaultPattern([object] $Pattern) {
    $default = (Get-DefaultPattern)["$($Pattern.Name)"]
    $default -and $default.Pattern -ceq $Pattern.Pattern -and
        $default.Description -ceq $Pattern.Description -and $default.Category -eq $Pattern.Category
}

# Returns the other category under which a pattern is found: its topic in the digest, or custom.
function Get-PatternTopic([object] $Pattern) {
    $name = "$($Pattern.Name)"
    if ((Get-DefaultPattern)[$name].Category -eq $Pattern.Category) { (Get-DigestTable)[$name].category }
    elseif ($Pattern.Category -eq 'info') { 'custom' }
}

# Returns the one stored pattern that Name picks, as ConvertTo-PatternRow does. A wildcard that
# picks one pattern in pwsh-repl picks the same one here, although more are built in.
function Get-PatternRow([string] $Name) {
    $found = if ($Name) { Get-Patterns $Name }
    if (-not $found) { throw "There is no pattern '$Name'. Get-Patterns lists them, and Set-Pattern adds one." }
    if ($found -is [array]) {
        $shared = $found.Where({ -not (Get-DefaultPattern).Contains($_.Name) -or $_.Name -in $script:FormNames })
        if ($shared.Count -eq 1) { $found = $shared[0] }
    }
    if ($found -is [array]) { throw "'$Name' fits several patterns. Choose one: $(Format-Choice $found.Name)." }
    $entry = if (Test-DefaultPattern $found) { (Get-DigestTable)[$found.Name] }
    ConvertTo-PatternRow $found.Name $found.Pattern $entry
}

function Get-Patterns {
    <#
    .SYNOPSIS
    Returns the named patterns, sorted by name, with Name, Pattern, Description, Category and CreatedAt.
    .PARAMETER Name
    A name, with or without wildcards.
    .PARAMETER Category
    A category, such as error, warning, info, test, lint or format. A built-in pattern is also found by its
    topic, such as build, runtime, git or ci, and one of yours that is in the category info by custom.
    .EXAMPLE
    (Get-Patterns GCC-Error).Pattern
    #>
    [CmdletBinding()]
    param([string] $Name, [string] $Category)
    $table = (Get-Store).Patterns
    $candidates = if ($Name -and $table.Contains($Name)) { $table[$Name] } else { $table.PSBase.Values }
    $found = foreach ($pattern in $candidates) {
        if ($Name -and -not (Test-Name $pattern.Name $Name)) { continue }
        if (-not $Category -or (Test-Name $pattern.Category $Category) -or (Test-Name (Get-PatternTopic $pattern) $Category)) { $pattern }
    }
    $found | Sort-Object Name
}

function Set-Pattern {
    <#
    .SYNOPSIS
    Adds a named pattern to this session, or replaces one, and returns it.
    .PARAMETER Name
    Its name. A built-in pattern of that name is hidden until Clear-Stored -Patterns.
    .PARAMETER Pattern
    A regular expression, usually with named groups.
    .PARAMETER Description
    What it matches.
    .PARAMETER Category
    Its category, for Get-Patterns. The default is info.
    .EXAMPLE
    PS> Set-Pattern Slow-Query 'query took (?<ms>\d+) ms' 'A slow query' database
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [Parameter(Mandatory)] [string] $Pattern,
        [string] $Description,
        [string] $Category = 'info'
    )
    try {
        $stored = New-Pattern $Name $Pattern $Description $Category
    } catch {
        Write-Error "$_"
        return
    }
    (Get-Store).Patterns[$Name] = $stored
    Write-Verbose "Pattern '$Name' registered: $Description"
    $stored
}

function Test-Pattern {
    <#
    .SYNOPSIS
    Returns whether a named pattern matches a sample, and prints the groups of the first match.
    .PARAMETER Name
    The pattern's name.
    .PARAMETER Sample
    The text to try, as a whole and line by line. The default is the output that Register-OutputPattern learned from.
    .PARAMETER ShowMatches
    Returns a True for each line that matches, with that line's groups as its properties.
    .EXAMPLE
    (Test-Pattern GCC-Error 'a.c:3:1: error: expected declaration' -ShowMatches).line
    #>
    [CmdletBinding()]
    param([Parameter(Mandatory)] [string] $Name, [string[]] $Sample, [switch] $ShowMatches)
    try {
        $row = Get-PatternRow $Name
    } catch {
        Write-Error "$_"
        return $false
    }
    $learned = (Get-Store).Results[$row.Name].Sample
    if (-not $Sample -and $learned) { $Sample = $learned }
    if ($null -eq $Sample) {
        Write-Error "No sample is stored for the pattern '$Name'. Give one with -Sample."
        return $false
    }
    $lines = @(ConvertTo-Line $Sample)
    $byLine = @(foreach ($line in $lines) { $row.Regex.Match($line) }).Where({ $_.Success })
    $found = (@($row.Regex.Match($lines -join "`n")) + $byLine).Where({ $_.Success })

    Write-Host "Pattern: $Name`nDescription: $((Get-Store).Patterns[$row.Name].Description)`n"
    if (-not $found) {
        Write-Host "Matched: NO`n`nSample text:`n  $($lines -join "`n")"
        return $false
    }
    Write-Host "Matched: YES`n`nExtracted fields:"
    $names = $row.Regex.GetGroupNames() -notmatch '^\d+$'
    foreach ($group in $names) { Write-Host ('  {0,-12}: {1}' -f $group, $found[0].Groups[$group].Value) }
    if (-not $ShowMatches) { return $true }
    foreach ($match in $(if ($byLine) { $byLine } else { $found })) {
        # A new object, because properties added to $true would appear on every $true.
        $result = [psobject] [Activator]::CreateInstance([bool]).Equals($false)
        foreach ($group in $names) { $result.PSObject.Properties.Add([psnoteproperty]::new($group, $match.Groups[$group].Value)) }
        $result
    }
}
