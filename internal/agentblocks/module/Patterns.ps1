# Named patterns: the built-in table that Paddock's digest also uses, and the session's own.

function New-PatternRow([string] $Name, [string] $Pattern, [string] $Description, [string] $Category) {
    [pscustomobject] @{
        Name = $Name; Pattern = $Pattern; Description = $Description; Category = $Category
        Regex = New-Regex $Pattern; Severity = ''; Detail = ''; Ignore = ''; NeedsDetail = $false
    }
}

function Get-BuiltinPattern {
    if (-not $script:BuiltinPatterns) {
        $script:BuiltinPatterns = foreach ($entry in Read-Json "$PSScriptRoot/patterns.json") {
            $row = New-PatternRow $entry.name $entry.regex $entry.description $entry.category
            $row.Severity, $row.Detail, $row.Ignore = $entry.severity, $entry.detail, $entry.ignore
            $row.NeedsDetail = [bool] $entry.needsDetail
            $row
        }
    }
    $script:BuiltinPatterns
}

# Returns the session's patterns, then the built-in ones that they do not replace.
function Get-PatternTable {
    $learned = (Get-Store).Patterns
    $learned.PSBase.Values
    foreach ($row in Get-BuiltinPattern) { if (-not $learned.Contains($row.Name)) { $row } }
}

function Get-PatternRow([string] $Name) {
    foreach ($row in Get-PatternTable) { if ($row.Name -eq $Name) { return $row } }
    throw "There is no pattern '$Name'. Get-Patterns lists them, and Set-Pattern adds one."
}

function Get-Patterns {
    <#
    .SYNOPSIS
    Returns the named patterns, with Name, Pattern, Description and Category.
    .PARAMETER Name
    A name, with or without wildcards.
    .PARAMETER Category
    A category, such as build, test, lint, format, runtime or git.
    .EXAMPLE
    (Get-Patterns GCC-Error).Pattern
    #>
    [CmdletBinding()]
    param([string] $Name = '*', [string] $Category = '*')
    Get-PatternTable | Where-Object { (Test-Name $_.Name $Name) -and (Test-Name $_.Category $Category) } |
        Select-Object Name, Pattern, Description, Category
}

function Set-Pattern {
    <#
    .SYNOPSIS
    Adds a named pattern to this session, or replaces one.
    .PARAMETER Name
    Its name. A built-in pattern of that name is hidden until Clear-Stored -Patterns.
    .PARAMETER Pattern
    A regular expression, usually with named groups.
    .PARAMETER Description
    What it matches.
    .PARAMETER Category
    Its category, for Get-Patterns.
    .EXAMPLE
    PS> Set-Pattern Slow-Query 'query took (?<ms>\d+) ms' 'A slow query' database
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [Parameter(Mandatory)] [string] $Pattern,
        [string] $Description,
        [string] $Category = 'custom'
    )
    (Get-Store).Patterns[$Name] = New-PatternRow $Name $Pattern $Description $Category
}

function Test-Pattern {
    <#
    .SYNOPSIS
    Returns whether a named pattern matches a line of a sample.
    .PARAMETER Name
    The pattern's name.
    .PARAMETER Sample
    The text to try.
    .PARAMETER ShowMatches
    Returns each match's groups instead.
    .EXAMPLE
    Test-Pattern GCC-Error 'a.c:3:1: error: expected declaration' -ShowMatches
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [Parameter(Mandatory)] [AllowEmptyString()] [string[]] $Sample,
        [switch] $ShowMatches
    )
    $found = @($Sample | Select-RegexMatch (Get-PatternRow $Name).Pattern)
    if ($ShowMatches) { $found } else { $found.Count -gt 0 }
}

# Returns an expression for each set of lines that have as many words, and some of them the same.
function Get-LineTemplate([string[]] $Lines) {
    $rows = @(foreach ($line in $Lines) { , (-split $line) })
    $sizes = @(foreach ($row in $rows) { $row.Count })
    foreach ($set in Group-ByKey $rows $sizes | Where-Object Count -GT 1) {
        $fields = 0
        $parts = for ($i = 0; $i -lt $set.Item; $i++) {
            $words = [string[]] @(foreach ($row in $set.Group) { $row[$i] })
            if (-not ($words -cne $words[0]).Count) { [regex]::Escape($words[0]); continue }
            $fields++
            if (($words -notmatch '^\d+$').Count) { "(?<field$fields>\S+)" } else { "(?<field$fields>\d+)" }
        }
        if ($fields -lt $set.Item) { '^\s*' + ($parts -join '\s+') + '\s*$' }
    }
}

# Returns the expressions that fit Lines, best first: a known tool's, a common layout, a template.
function Get-PatternCandidate([string[]] $Lines) {
    $known = (Get-BuiltinPattern | Where-Object { $_.Category -ne 'generic' -and $_.Severity -ne 'info' -and -not $_.NeedsDetail }).Pattern
    $layouts = @(
        '^(?<file>(?:[A-Za-z]:)?[^:\s]+\.\w+):(?<line>\d+)(?::(?<col>\d+))?:?\s+(?<message>.+)'
        '^(?<file>[^\s(]+\.\w+)\((?<line>\d+)(?:,(?<col>\d+))?\):\s*(?<message>.+)'
        '(?i)^(?:(?<time>\d[\d:.,TZ/ +-]+)\s)?\[?(?<severity>fatal|error|warn(?:ing)?|info|debug)\b[\]:]*\s*(?<message>.+)'
    )
    $general = @(Get-LineTemplate $Lines) + '^\s*(?<key>[\w.-]+)\s*[=:]\s*(?<value>.+)'
    foreach ($tier in $known, $layouts, $general) {
        Get-Ranked @(foreach ($pattern in $tier) {
            $hits = $Lines -cmatch $pattern
            if ($hits.Count) { [pscustomobject] @{ Count = $hits.Count; Pattern = $pattern; Example = $hits[0] } }
        })
    }
}

function Register-OutputPattern {
    <#
    .SYNOPSIS
    Runs a command, learns a pattern from its output, and returns the pattern.
    .DESCRIPTION
    It tries the known tools' formats, then common layouts such as "file:line: message", and then
    builds a template in which the words that vary become field1, field2 and so on.
    .PARAMETER Name
    The name for the pattern.
    .PARAMETER Command
    The PowerShell code to run.
    .PARAMETER Category
    The pattern's category.
    .PARAMETER Interactive
    Lists the candidates and asks which to keep, instead of taking the best.
    .EXAMPLE
    Register-OutputPattern MyLint './lint.sh src' lint
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [Parameter(Mandatory)] [string] $Command,
        [string] $Category = 'custom',
        [switch] $Interactive
    )
    $lines = @(ConvertTo-Line @(Invoke-Merged $Command $PSCmdlet.SessionState @{})) -match '\S'
    $candidates = @(if ($lines) { Get-PatternCandidate $lines })
    if (-not $candidates) {
        throw "Found no regular form in the command's $($lines.Count) lines of output. Write the expression with Set-Pattern."
    }
    $choice = 1
    if ($Interactive) {
        for ($i = 0; $i -lt $candidates.Count; $i++) {
            Write-Host "$($i + 1). $($candidates[$i].Pattern)`n   $($candidates[$i].Count) lines, such as: $($candidates[$i].Example)"
        }
        $answer = Read-Host "Which pattern (1-$($candidates.Count))"
        $choice = $answer -as [int]
        if ($choice -notin 1..$candidates.Count) { throw "'$answer' is not a number from 1 to $($candidates.Count). Nothing was stored." }
    }
    Set-Pattern $Name $candidates[$choice - 1].Pattern "Learned from: $Command" $Category
    Get-PatternRow $Name | Select-Object Name, Pattern, Description, Category
}
