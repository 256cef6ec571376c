# Learning a pattern from a command's output.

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

# Returns Count, Pattern and Example for each of Patterns that matches some of Lines.
function Measure-Pattern([string[]] $Lines, [string[]] $Patterns) {
    foreach ($pattern in $Patterns) {
        $hits = $Lines -cmatch $pattern
        if ($hits.Count) { [pscustomobject] @{ Count = $hits.Count; Pattern = $pattern; Example = $hits[0] } }
    }
}

# Returns the expressions that fit Lines, best first: a form that many tools share, a known tool's,
# a looser layout, a template.
function Get-PatternCandidate([string[]] $Lines) {
    $path = '(?<![^\s:>])(?<file>(?:[A-Za-z]:)?[^\s:>]+)'
    $message = '(?<message>[^\r\n]+)'
    $shared = @(
        "${path}:(?<line>\d+):(?<col>\d+): *(?<severity>[A-Za-z]+): *$message"
        "$path\((?<line>\d+),(?<col>\d+)\): *(?<severity>[A-Za-z]+) +(?<code>\w+): *$message"
        '\b(?<status>ERROR|FAILED|PASSED) +(?<test>\w\S*|[./]\S+)(?: +-)? *(?<message>[^\r\n]*)'
        "(?<severity>error|info|warning): *$message"
    )
    $known = (Get-BuiltinPattern | Where-Object { $_.Category -ne 'generic' -and $_.Severity -ne 'info' -and -not $_.NeedsDetail }).Pattern
    $layouts = @(
        '^(?<file>(?:[A-Za-z]:)?[^:\s]+\.\w+):(?<line>\d+)(?::(?<col>\d+))?:?\s+(?<message>.+)'
        '^(?<file>[^\s(]+\.\w+)\((?<line>\d+)(?:,(?<col>\d+))?\):\s*(?<message>.+)'
        '(?i)^(?:(?<time>\d[\d:.,TZ/ +-]+)\s)?\[?(?<severity>fatal|error|warn(?:ing)?|info|debug)\b[\]:]*\s*(?<message>.+)'
    )
    $general = @(Get-LineTemplate $Lines) + '^\s*(?<key>[\w.-]+)\s*[=:]\s*(?<value>.+)'
    $particular = @(foreach ($tier in $known, $layouts) { Get-Ranked @(Measure-Pattern $Lines $tier) })
    foreach ($candidate in Measure-Pattern $Lines $shared) {
        # The best particular expression adds its lines and its groups, such as a linter's code.
        if ($particular) {
            $groups = ([regex] $candidate.Pattern).GetGroupNames() -notmatch '^\d+$'
            $best = "(?:$($particular[0].Pattern))"
            $candidate.Pattern = Join-Form $groups "(?=$best|).*?$($candidate.Pattern)" $best
        }
        $candidate
    }
    $particular
    Get-Ranked @(Measure-Pattern $Lines $general)
}

# Asks the user, and returns the chosen Pattern, with a Description if it is the user's own, or nothing.
function Read-PatternChoice([object[]] $Candidates) {
    if (-not $Candidates) {
        $answer = 'c'
    } else {
        for ($i = 0; $i -lt $Candidates.Count; $i++) {
            Write-Host "$($i + 1). $($Candidates[$i].Pattern)`n   $($Candidates[$i].Count) lines, such as: $($Candidates[$i].Example)"
        }
        $answer = Read-Host "Which pattern (1-$($Candidates.Count), or c to write your own)"
    }
    if ($answer -eq 'c') {
        $pattern = Read-Host 'Regular expression (empty for none)'
        if ($pattern) { @{ Pattern = $pattern; Description = Read-Host 'Description' } }
    } elseif (($answer -as [int]) -in 1..$Candidates.Count) {
        $Candidates[[int] $answer - 1]
    } else {
        Write-Warning "'$answer' is not a number from 1 to $($Candidates.Count). Nothing was stored."
    }
}

function Register-OutputPattern {
    <#
    .SYNOPSIS
    Runs a command, learns a pattern from its output, and returns the pattern.
    .DESCRIPTION
    It tries the forms "file:line:col: severity: message", "file(line,col): severity code: message",
    "STATUS test - message" and "severity: message", then the known tools' formats and looser layouts, and
    then builds a template in which the words that vary become field1, field2 and so on. The output is
    kept as the sample for Test-Pattern.
    .PARAMETER Name
    The name for the pattern.
    .PARAMETER Command
    The PowerShell code to run.
    .PARAMETER Category
    The pattern's category. The default is info.
    .PARAMETER Interactive
    Lists the candidates and asks which to keep, or for your own expression, instead of taking the best.
    .EXAMPLE
    Register-OutputPattern MyLint './lint.sh src' lint
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [Parameter(Mandatory)] [string] $Command,
        [string] $Category = 'info',
        [switch] $Interactive
    )
    $output = @(ConvertTo-Line @(Invoke-Merged $Command $PSCmdlet.SessionState @{}))
    $lines = $output -match '\S'
    $candidates = @(if ($lines) { Get-PatternCandidate $lines })
    if (-not $candidates) {
        Write-Warning "Found no regular form in the command's $($lines.Count) lines of output. Write the expression with Set-Pattern."
        $lines | Select-Object -First 10 | Write-Host
    }
    $choice = if ($Interactive) { Read-PatternChoice $candidates } else { $candidates[0] }
    if (-not $choice) { return }
    $description = if ($choice.Description) { $choice.Description } else { "Learned from: $Command" }
    $stored = Set-Pattern $Name $choice.Pattern $description $Category
    if (-not $stored) { return }
    $results = (Get-Store).Results
    $result = @{ Sample = ($output + '') -join [Environment]::NewLine }
    if ($null -ne $results[$Name].Text) { $result.Name, $result.Text = $Name, $results[$Name].Text }
    $results[$Name] = $result
    Write-Host "Pattern learned successfully! Try it with: Test-Pattern $(ConvertTo-Argument $Name)"
    $stored
}
