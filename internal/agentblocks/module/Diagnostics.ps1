# Finding errors and warnings, by the pattern table.

# Returns error, warning or info by line, for the lines that the table knows.
function Get-Severity([string[]] $Lines) {
    $severities = [Collections.Generic.Dictionary[string, string]]::new()
    foreach ($row in Get-BuiltinPattern) {
        if ($row.NeedsDetail) { continue } # Such a line, as "1) Cart", says nothing by itself.
        foreach ($line in $Lines -cmatch $row.Regex) { # far quicker than a loop over all the lines
            if ($severities.ContainsKey($line)) { continue }
            $word = $row.Regex.Match($line).Groups['severity'].Value
            $severities[$line] = if ($word -in 'note', 'info' -or ($row.Ignore -and $line -cmatch $row.Ignore)) { 'info' }
            elseif ($word -match '^(error|[EF\u2716\u00d7])$') { 'error' }
            elseif ($word) { 'warning' }
            else { $row.Severity }
        }
    }
    $severities
}

function Find-Diagnostic([string[]] $Lines, [string] $Severity, [string] $Pattern, [bool] $CaseSensitive) {
    if (-not $Lines.Count) { return }
    if ($Pattern) {
        $regex = New-Regex $Pattern $(if ($CaseSensitive) { 'None' } else { 'IgnoreCase' })
        return Get-Tally @(foreach ($line in $Lines) { if ($regex.IsMatch($line)) { $line } })
    }
    # A whole word, but not in "0 errors", "error.c" or "-Wno-error".
    $words = @{ error = 'errors?|fatal|failed|failure|exception'; warning = 'warn|warnings?|deprecated' }[$Severity]
    $wording = New-Regex "(?<![\w/\\.-]|\b(?:0|no) )(?:$words)(?![\w/\\-]|\.\w|[:=] *0\b)" IgnoreCase
    $known = Get-Severity $Lines
    Get-Tally @(foreach ($line in $Lines) {
        $found = if ($known.ContainsKey($line)) { $known[$line] } elseif ($wording.IsMatch($line)) { $Severity }
        if ($found -eq $Severity) { $line }
    })
}

function Find-Errors {
    <#
    .SYNOPSIS
    Counts the lines that report errors, and returns Count and Item, commonest first.
    .DESCRIPTION
    A line that a built-in pattern knows has that pattern's severity. Any other line is judged by its words.
    .PARAMETER InputObject
    The text.
    .PARAMETER Source
    A file, or the name of a cached run, to read.
    .PARAMETER Pattern
    A regular expression that picks the lines instead.
    .PARAMETER CaseSensitive
    Makes case matter in Pattern.
    .PARAMETER Top
    Returns at most this many.
    .EXAMPLE
    Find-Errors build.log -Top 5 | Format-Count
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [string] $Source,
        [string] $Pattern,
        [switch] $CaseSensitive,
        [ValidateRange(1, [int]::MaxValue)] [int] $Top = [int]::MaxValue
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end { Find-Diagnostic @(Read-Source $items $Source) error $Pattern $CaseSensitive | Select-Object -First $Top }
}

function Find-Warnings {
    <#
    .SYNOPSIS
    Counts the lines that report warnings, and returns Count and Item, commonest first.
    .DESCRIPTION
    A line that a built-in pattern knows has that pattern's severity. Any other line is judged by its words.
    .PARAMETER InputObject
    The text.
    .PARAMETER Source
    A file, or the name of a cached run, to read.
    .PARAMETER Pattern
    A regular expression that picks the lines instead.
    .PARAMETER CaseSensitive
    Makes case matter in Pattern.
    .PARAMETER Top
    Returns at most this many.
    .EXAMPLE
    dotnet build | Find-Warnings | Format-Count
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [string] $Source,
        [string] $Pattern,
        [switch] $CaseSensitive,
        [ValidateRange(1, [int]::MaxValue)] [int] $Top = [int]::MaxValue
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end { Find-Diagnostic @(Read-Source $items $Source) warning $Pattern $CaseSensitive | Select-Object -First $Top }
}

function Get-BuildError {
    <#
    .SYNOPSIS
    Returns a build's errors as objects with ToolType, File, Line, Col, Code and Message.
    .PARAMETER InputObject
    The build's output.
    .PARAMETER Source
    A file, or the name of a cached run, to read.
    .PARAMETER ToolType
    The format to look for. Auto looks for all four; GCC covers Clang and the linker.
    .EXAMPLE
    PS> make 2>&1 | Get-BuildError | Group-By File | Format-Count
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [string] $Source,
        [ValidateSet('Auto', 'MSBuild', 'GCC', 'CMake', 'Maven')] [string] $ToolType = 'Auto'
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        $tools = [ordered] @{
            'Maven-Error' = 'Maven'; 'CMake-Error' = 'CMake'; 'MSBuild-Error' = 'MSBuild'
            'GCC-Error' = 'GCC'; 'Clang-Error' = 'GCC'; 'Linker-Error' = 'GCC'
        }
        $rows = foreach ($name in $tools.Keys) { if ($ToolType -in 'Auto', $tools[$name]) { Get-PatternRow $name } }
        $lines = @(Read-Source $items $Source)
        for ($i = 0; $i -lt $lines.Count; $i++) {
            foreach ($row in $rows) {
                $match = $row.Regex.Match($lines[$i])
                if (-not $match.Success -or ($row.Ignore -and $lines[$i] -cmatch $row.Ignore)) { continue }
                ConvertTo-BuildError $tools[$row.Name] $row $match $lines[$i + 1]
                break
            }
        }
    }
}

function ConvertTo-BuildError([string] $ToolType, [object] $Row, [Text.RegularExpressions.Match] $Match, [string] $NextLine) {
    $groups = $Match.Groups
    $message = $groups['message'].Value
    if (-not $message -and $Row.Detail -and $NextLine -cmatch $Row.Detail) { $message = $Matches.message }
    [pscustomobject] @{
        ToolType = $ToolType
        File     = $groups['file'].Value
        Line     = if ($groups['line'].Success) { $groups['line'].Value -as [int] } else { $null }
        Col      = if ($groups['col'].Success) { $groups['col'].Value -as [int] } else { $null }
        Code     = $groups['code'].Value
        Message  = if ($message) { $message } else { $Match.Value }
    }
}

function Group-BuildErrors {
    <#
    .SYNOPSIS
    Groups errors by code and then by similar message, and returns Count, Code, Message and Files.
    .PARAMETER InputObject
    The build's output.
    .PARAMETER Pattern
    The name of a pattern, or a regular expression with the groups code, message and file.
    .PARAMETER Threshold
    The least Jaro-Winkler similarity of two messages in a group, from 0 to 1.
    .EXAMPLE
    Get-StreamData build | Group-BuildErrors -Pattern GCC-Warning | Format-Count
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [ValidateNotNullOrEmpty()] [string] $Pattern = 'MSBuild-Error',
        [ValidateRange(0.0, 1.0)] [double] $Threshold = 0.85
    )
    begin {
        $row = if ($Pattern -match '\(\?<') { @{ Regex = New-Regex $Pattern } } else { Get-PatternRow $Pattern }
        $items = [Collections.Generic.List[object]]::new()
    }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        $lines = @(ConvertTo-Line $items)
        $errors = @(for ($i = 0; $i -lt $lines.Count; $i++) {
            $match = $row.Regex.Match($lines[$i])
            if ($match.Success) { ConvertTo-BuildError '' $row $match $lines[$i + 1] }
        })
        Get-Ranked @(foreach ($code in Group-ByKey $errors (Get-Key $errors Code)) {
            foreach ($alike in Group-ByLikeness $code.Group $code.Group.Message $Threshold) {
                $files = [string[]] @($alike.Items.File) -ne ''
                [pscustomobject] @{
                    Count = $alike.Count; Code = $code.Item; Message = $alike.Example
                    Files = @([Linq.Enumerable]::Distinct([string[]] $files))
                }
            }
        })
    }
}
