# Picking parts out of text.

# Returns a property per named group, or Value where the expression has none.
function ConvertFrom-Match([regex] $Regex, [Text.RegularExpressions.Match] $Match) {
    $fields = [ordered] @{}
    foreach ($name in $Regex.GetGroupNames() -notmatch '^\d+$') { $fields[$name] = $Match.Groups[$name].Value }
    if (-not $fields.PSBase.Count) { $fields.Value = $Match.Value }
    [pscustomobject] $fields
}

# Returns the pieces of Text in which to look for Regex: its lines, or all of it for an
# expression that is written to span lines or that matches in no single line.
function Split-ForRegex([string] $Text, [regex] $Regex) {
    $lines = @(ConvertTo-Line $Text)
    # That is a newline outside a negated class, the option s, or the class [\s\S].
    $spansLines = "$Regex" -match '(?<!\[\^[^\]]*)(?:\\n|\n)|\(\?[imnx]*s|\[\\s\\S\]'
    if ($spansLines -and $Regex.Match($Text).Value.Contains("`n")) { return $Text }
    if ($lines -cmatch $Regex) { $lines } else { $Text }
}

function Select-RegexMatch {
    <#
    .SYNOPSIS
    Returns an object for each match, with a property for each named group.
    .DESCRIPTION
    Lines are matched one at a time, but a pattern can span the lines of one string, such as that of
    Get-Content -Raw. Case matters unless the pattern starts with (?i). Without named groups, the
    object has the whole match as Value.
    .PARAMETER InputObject
    The text.
    .PARAMETER Pattern
    A regular expression.
    .PARAMETER Group
    Returns only the text of the group with this name or number, where it took part in the match.
    .PARAMETER All
    Returns every match in a line, not only the first.
    .EXAMPLE
    Get-StreamData build | Select-RegexMatch (Get-Patterns MSBuild-Error).Pattern | Group-By code
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Mandatory, Position = 0)] [string] $Pattern,
        [Parameter(Position = 1)] [string] $Group,
        [switch] $All
    )
    begin {
        $regex = New-Regex $Pattern
        if ($Group -and $Group -cnotin $regex.GetGroupNames()) {
            Write-Warning "The pattern has no group '$Group'. It has: $(Format-Choice $regex.GetGroupNames())."
        }
        $pending = [Collections.Generic.List[object]]::new()
        $select = {
            $pieces = if ($text.Contains("`n")) { Split-ForRegex $text $regex } else { $text.TrimEnd([char] 13) }
            foreach ($piece in $pieces) {
                for ($match = $regex.Match($piece); $match.Success; $match = $match.NextMatch()) {
                    if (-not $Group) { ConvertFrom-Match $regex $match }
                    elseif ($match.Groups[$Group].Success) { $match.Groups[$Group].Value }
                    if (-not $All) { break }
                }
            }
        }
    }
    process { foreach ($text in Receive-Text $pending $InputObject) { . $select } }
    end { foreach ($text in ConvertTo-Text $pending) { . $select } }
}

# Returns each piece of Text between the markers.
function Get-Enclosed([string] $Text, [string] $Start, [string] $End, [bool] $Greedy, [bool] $IncludeMarkers) {
    $exact = [StringComparison]::Ordinal
    for ($from = $Text.IndexOf($Start, $exact); $from -ge 0; $from = $Text.IndexOf($Start, $to + $End.Length, $exact)) {
        $from += $Start.Length
        $to = if ($Greedy) { $Text.LastIndexOf($End, $exact) } else { $Text.IndexOf($End, $from, $exact) }
        if ($to -lt $from) { break }
        $inner = $Text.Substring($from, $to - $from)
        if ($IncludeMarkers) { $Start + $inner + $End } else { $inner }
    }
}

function Select-TextBetween {
    <#
    .SYNOPSIS
    Returns the first piece of text between two markers in each line.
    .DESCRIPTION
    If the markers differ and no line has both, it returns the pieces that span lines.
    .PARAMETER InputObject
    The text.
    .PARAMETER Start
    The opening marker, as plain text.
    .PARAMETER End
    The closing marker, as plain text.
    .PARAMETER Greedy
    Goes on to the last closing marker instead of the next.
    .PARAMETER IncludeMarkers
    Keeps the markers in the result.
    .PARAMETER All
    Returns every piece, within lines and across them.
    .EXAMPLE
    'took [12 ms]' | Select-TextBetween '[' ']'
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Mandatory, Position = 0)] [string] $Start,
        [Parameter(Mandatory, Position = 1)] [string] $End,
        [switch] $Greedy,
        [switch] $IncludeMarkers,
        [switch] $All
    )
    begin {
        $pending = [Collections.Generic.List[object]]::new()
        $unmatched = [Collections.Generic.List[string]]::new()
        $found = $false
        $select = {
            $lines = if ($text.Contains("`n")) { ConvertTo-Line $text } else { $text.TrimEnd([char] 13) }
            foreach ($line in $lines) {
                $pieces = @(if (-not $All -and $line.Contains($Start)) { Get-Enclosed $line $Start $End $Greedy $IncludeMarkers })
                if ($pieces.Count) {
                    $found = $true
                    $pieces[0]
                } elseif (-not $found) {
                    $unmatched.Add($line)
                }
            }
        }
    }
    process { foreach ($text in Receive-Text $pending $InputObject) { . $select } }
    end {
        foreach ($text in ConvertTo-Text $pending) { . $select }
        if ($All -or (-not $found -and $Start -cne $End)) {
            Get-Enclosed ($unmatched -join "`n") $Start $End $Greedy $IncludeMarkers
        }
    }
}

function Select-Column {
    <#
    .SYNOPSIS
    Returns one column of each line that has it.
    .PARAMETER InputObject
    The text.
    .PARAMETER Column
    The column's number: 1 is the first, and -1 the last.
    .PARAMETER Delimiter
    What separates the columns: one character, or else a regular expression. The default is white space,
    which is ignored at the ends of a line.
    .PARAMETER Trim
    Whether to remove white space around the value. The default is $true.
    .EXAMPLE
    Get-Content /etc/passwd | Select-Column 1 -Delimiter ':'
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Mandatory, Position = 0)] [int] $Column,
        [Parameter(Position = 1)] [ValidateNotNullOrEmpty()] [string] $Delimiter = '\s+',
        [bool] $Trim = $true
    )
    begin {
        if ($Column -eq 0) { Write-Warning 'There is no column 0. The first is 1, and the last is -1.' }
        if ($Delimiter.Length -eq 1) { $Delimiter = [regex]::Escape($Delimiter) }
        $regex = New-Regex $Delimiter 'ExplicitCapture, IgnoreCase'
        $index = if ($Column -gt 0) { $Column - 1 } else { $Column }
        $pending = [Collections.Generic.List[object]]::new()
        $select = {
            $lines = if ($text.Contains("`n")) { ConvertTo-Line $text } else { $text.TrimEnd([char] 13) }
            foreach ($line in $lines) {
                if ($Delimiter -ceq '\s+') { $line = $line.Trim() }
                $value = $regex.Split($line)[$index]
                if (-not $line -or -not $Column -or $null -eq $value) { continue }
                if ($Trim) { $value.Trim() } else { $value }
            }
        }
    }
    process { foreach ($text in Receive-Text $pending $InputObject) { . $select } }
    end { foreach ($text in ConvertTo-Text $pending) { . $select } }
}
