# Picking parts out of text.
#
# These commands answer line by line. A function call costs several times a line's own work, so a plain
# line, which is one string without colours or line ends, goes through none.

$script:Unplain = [regex] '[\x1b\r\n]'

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
        $names = @($regex.GetGroupNames() -notmatch '^\d+$')
        $pending = [Collections.Generic.List[object]]::new()
    }
    process {
        $isPlain = $InputObject.Count -eq 1 -and $InputObject[0] -is [string] -and -not $script:Unplain.IsMatch($InputObject[0])
        $texts = if ($isPlain -and -not $pending.Count) { $InputObject } else { Receive-Text $pending $InputObject }
        foreach ($text in $texts) {
            $pieces = if ($text.Contains("`n")) { Split-ForRegex $text $regex } else { $text.TrimEnd([char] 13) }
            foreach ($piece in $pieces) {
                for ($match = $regex.Match($piece); $match.Success; $match = $match.NextMatch()) {
                    $groups = $match.Groups
                    if ($Group) {
                        if ($groups[$Group].Success) { $groups[$Group].Value }
                    } elseif ($names.Count) {
                        $fields = [ordered] @{}
                        foreach ($name in $names) { $fields[$name] = $groups[$name].Value }
                        [pscustomobject] $fields
                    } else {
                        [pscustomobject] @{ Value = $match.Value }
                    }
                    if (-not $All) { break }
                }
            }
        }
    }
    end { if ($pending.Count) { ConvertTo-Text $pending | Select-RegexMatch $Pattern $Group -All:$All 3>$null } }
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
        $inner = if ($Greedy) { '.*' } else { '.*?' }
        # The atomic group tries only the next opening marker, so text without a closing one is read once.
        $regex = [regex] ('(?s)\G(?>.*?(?={0}))({0}({1}){2})' -f [regex]::Escape($Start), $inner, [regex]::Escape($End))
        $part = if ($IncludeMarkers) { 1 } else { 2 }
    }
    process {
        $isPlain = $InputObject.Count -eq 1 -and $InputObject[0] -is [string] -and -not $script:Unplain.IsMatch($InputObject[0])
        $texts = if ($isPlain -and -not $pending.Count) { $InputObject } else { ConvertTo-Line @(Receive-Text $pending $InputObject) }
        foreach ($line in $texts) {
            $match = if (-not $All) { $regex.Match($line) }
            if ($match.Success) {
                $found = $true
                $match.Groups[$part].Value
            } elseif (-not $found) {
                $unmatched.Add($line)
            }
        }
    }
    end {
        foreach ($line in ConvertTo-Line @(ConvertTo-Text $pending)) {
            $unmatched.Add($line)
            if ($All -or -not $regex.IsMatch($line)) { continue }
            $found = $true
            $regex.Match($line).Groups[$part].Value
        }
        if ($All -or (-not $found -and $Start -cne $End)) {
            foreach ($match in $regex.Matches($unmatched -join "`n")) { $match.Groups[$part].Value }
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
    What separates the columns: one character, or else a regular expression. The default is white space.
    A line that starts with the delimiter, such as an indented one, has an empty first column.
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
        $regex = New-Regex $Delimiter IgnoreCase
        $index = if ($Column -gt 0) { $Column - 1 } else { $Column }
        $pending = [Collections.Generic.List[object]]::new()
    }
    process {
        $isPlain = $InputObject.Count -eq 1 -and $InputObject[0] -is [string] -and -not $script:Unplain.IsMatch($InputObject[0])
        $texts = if ($isPlain -and -not $pending.Count) { $InputObject } else { ConvertTo-Line @(Receive-Text $pending $InputObject) }
        foreach ($line in $texts) {
            $value = $regex.Split($line)[$index]
            if (-not $line -or -not $Column -or $null -eq $value) { continue }
            if ($Trim) { $value.Trim() } else { $value }
        }
    }
    end { if ($pending.Count) { ConvertTo-Text $pending | Select-Column $Column $Delimiter -Trim $Trim 3>$null } }
}
