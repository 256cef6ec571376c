# Finding errors and warnings, by the pattern table.

# Returns Severity (error, warning or info) and Certain by line, for the lines that the table
# knows. A line is certain if it names both a place and its own severity, as a compiler's does.
function Get-Severity([string[]] $Lines) {
    $known = [Collections.Generic.Dictionary[string, object]]::new()
    foreach ($row in Get-BuiltinPattern) {
        if ($row.NeedsDetail) { continue } # Such a line, as "1) Cart", says nothing by itself.
        foreach ($line in $Lines -cmatch $row.Regex) { # far quicker than a loop over all the lines
            if ($known.ContainsKey($line)) { continue }
            $groups = $row.Regex.Match($line).Groups
            $word = $groups['severity'].Value
            $severity = if ($word -in 'note', 'info' -or ($row.Ignore -and $line -cmatch $row.Ignore)) { 'info' }
            elseif ($word -match '^(error|[EF\u2716\u00d7])$') { 'error' }
            elseif ($word) { 'warning' }
            else { $row.Severity }
            $known[$line] = @{ Severity = $severity; Certain = $word -and $groups['line'].Success }
        }
    }
    $known
}

# Returns the lines that report something of the given severity.
function Select-BySeverity([string[]] $Lines, [string] $Severity) {
    $plainWords = @{ error = 'error|failed|failure|exception'; warning = 'warning' }[$Severity]
    $hintWords = @{ error = 'errors|fatal'; warning = 'warn|warnings|deprecated' }[$Severity]
    # A whole word, but not in "0 failed", "failed=0", "-Wno-error", "src/error/" or "error.c".
    $template = '(?<!\b(?:0|no) |(?:^|\s)--?[\w-]*|[/\\])\b(?:{0})\b(?![:=] *0\b|\.[a-z]{{1,4}}\b)'
    $plain = New-Regex ($template -f $plainWords) IgnoreCase
    $hint = New-Regex ($template -f "(?<![.-])(?:$hintWords)(?![/\\-])") IgnoreCase
    $known = Get-Severity $Lines
    foreach ($line in $Lines) {
        $verdict = $known[$line]
        $reports = if (-not $verdict) { $plain.IsMatch($line) -or $hint.IsMatch($line) }
        else { $verdict.Severity -eq $Severity -or (-not $verdict.Certain -and $plain.IsMatch($line)) }
        if ($reports) { $line }
    }
}

function Find-Diagnostic([string[]] $Lines, [string] $Severity, [string] $Pattern, [bool] $CaseSensitive, [int] $Top) {
    $regex = if ($Pattern) { New-Regex $Pattern $(if ($CaseSensitive) { 'None' } else { 'IgnoreCase' }) }
    if (-not $Lines.Count) { return }
    $found = if ($regex) { $Lines -cmatch $regex } else { Select-BySeverity $Lines $Severity }
    $texts = @(foreach ($line in $found) { $line.Trim() }) -ne ''
    $groups = Group-ByValue $texts $texts Descending $CaseSensitive
    if ($Top) { $groups = $groups | Select-Object -First $Top }
    foreach ($group in $groups) { [pscustomobject] @{ Count = $group.Count; Item = $group.Item } }
}

function Find-Errors {
    <#
    .SYNOPSIS
    Counts the lines that report errors, and returns Count and Item, commonest first.
    .DESCRIPTION
    A line counts if a built-in pattern or one of its words says so. A word does not count in a zero
    total, an option or a path, nor in a compiler's message of another severity.
    .PARAMETER InputObject
    The text.
    .PARAMETER Source
    A file to read, with or without wildcards, or the name of a cached run.
    .PARAMETER Pattern
    A regular expression that picks the lines instead.
    .PARAMETER CaseSensitive
    Makes case matter in Pattern, and in which lines are equal.
    .PARAMETER Top
    Returns at most this many. 0 is all.
    .EXAMPLE
    Find-Errors build.log -Top 5 | Format-Count
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [string] $Source,
        [string] $Pattern,
        [switch] $CaseSensitive,
        [ValidateRange(0, [int]::MaxValue)] [int] $Top
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end { Find-Diagnostic @(Read-Source $items $Source) error $Pattern $CaseSensitive $Top }
}

function Find-Warnings {
    <#
    .SYNOPSIS
    Counts the lines that report warnings, and returns Count and Item, commonest first.
    .DESCRIPTION
    A line counts if a built-in pattern or one of its words says so. A word does not count in a zero
    total, an option or a path, nor in a compiler's message of another severity.
    .PARAMETER InputObject
    The text.
    .PARAMETER Source
    A file to read, with or without wildcards, or the name of a cached run.
    .PARAMETER Pattern
    A regular expression that picks the lines instead.
    .PARAMETER CaseSensitive
    Makes case matter in Pattern, and in which lines are equal.
    .PARAMETER Top
    Returns at most this many. 0 is all.
    .EXAMPLE
    dotnet build | Find-Warnings | Format-Count
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [string] $Source,
        [string] $Pattern,
        [switch] $CaseSensitive,
        [ValidateRange(0, [int]::MaxValue)] [int] $Top
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end { Find-Diagnostic @(Read-Source $items $Source) warning $Pattern $CaseSensitive $Top }
}

function Get-BuildError {
    <#
    .SYNOPSIS
    Returns a build's errors as objects with ToolType, File, Line, Col, Code, Message, Function and Severity.
    .DESCRIPTION
    What a tool does not report is null. Function is the CMake command that failed.
    .PARAMETER InputObject
    The build's output.
    .PARAMETER Source
    A file to read, with or without wildcards, or the name of a cached run.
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
        $regexes = @{}
        foreach ($row in $rows) { $regexes[$row.Name] = New-Regex $row.Regex IgnoreCase }
        $lines = @(Read-Source $items $Source)
        for ($i = 0; $i -lt $lines.Count; $i++) {
            foreach ($row in $rows) {
                $match = $regexes[$row.Name].Match($lines[$i])
                if (-not $match.Success -or ($row.Ignore -and $lines[$i] -cmatch $row.Ignore)) { continue }
                ConvertTo-BuildError $tools[$row.Name] $row $match $lines[$i + 1]
                break
            }
        }
    }
}

function ConvertTo-BuildError([string] $ToolType, [object] $Row, [Text.RegularExpressions.Match] $Match, [string] $NextLine) {
    $fields = @{}
    foreach ($group in $Match.Groups) { if ($group.Value) { $fields[$group.Name] = $group.Value } }
    if (-not $fields.message -and $Row.Detail -and $NextLine -cmatch $Row.Detail) { $fields.message = $Matches.message }
    [pscustomobject] @{
        ToolType = $ToolType
        File     = $fields.file
        Line     = if ($fields.line) { $fields.line -as [int] } else { $null }
        Col      = if ($fields.col) { $fields.col -as [int] } else { $null }
        Code     = $fields.code
        Message  = if ($fields.message) { $fields.message } else { $Match.Value }
        Function = if ($fields.function) { $fields.function } else { $fields.command }
        Severity = 'error'
    }
}

# Returns the pattern that a name, a wildcard or an expression with named groups stands for.
function Resolve-Pattern([string] $Pattern) {
    if ($Pattern -match '\(\?<') { return @{ Regex = New-Regex $Pattern } }
    try { Get-PatternRow $Pattern } catch { Write-Error "$_" }
}

function Group-BuildErrors {
    <#
    .SYNOPSIS
    Groups errors by code and then by similar message, and returns Count, Code, Message, Files and FileNames.
    .DESCRIPTION
    The groups are sorted by code, and then largest first. Files is the number of FileNames.
    .PARAMETER InputObject
    The build's output.
    .PARAMETER Pattern
    The name of a pattern, or a regular expression with the groups code, message and file.
    .PARAMETER Threshold
    The least Jaro-Winkler similarity of two messages in a group, from 0 to 1.
    .EXAMPLE
    Get-StreamData build | Group-BuildErrors -Pattern GCC-Warning | Format-Count
    #>
    [CmdletBinding(DefaultParameterSetName = 'Piped')]
    param(
        [Parameter(ParameterSetName = 'Piped', ValueFromPipeline)] [Parameter(ParameterSetName = 'Given', Position = 0)]
        [object[]] $InputObject,
        [Parameter(ParameterSetName = 'Piped', Position = 0)] [Parameter(ParameterSetName = 'Given', Position = 1)]
        [ValidateNotNullOrEmpty()] [string] $Pattern = 'MSBuild-Error',
        [Parameter(ParameterSetName = 'Piped')] [Parameter(ParameterSetName = 'Given', Position = 2)]
        [ValidateRange(0.0, 1.0)] [double] $Threshold = 0.85
    )
    begin {
        $items = [Collections.Generic.List[object]]::new()
        if (-not $PSBoundParameters.ContainsKey('InputObject') -and -not $MyInvocation.ExpectingInput -and $Pattern -match '\s') {
            $items.Add($Pattern) # A lone argument with white space is the text itself.
            $Pattern = 'MSBuild-Error'
        }
        $row = Resolve-Pattern $Pattern
    }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        if (-not $row) { return }
        $lines = @(Read-Source $items)
        $errors = @(for ($i = 0; $i -lt $lines.Count; $i++) {
            $match = $row.Regex.Match($lines[$i])
            if ($match.Success) { ConvertTo-BuildError '' $row $match $lines[$i + 1] }
        })
        if (-not $errors) { Write-Warning "No matches found for pattern '$Pattern'" }
        # With all five properties shown, PowerShell would print a list instead of a table.
        $shown = [Management.Automation.PSPropertySet]::new('DefaultDisplayPropertySet', [string[]] ('Count', 'Code', 'Message', 'Files'))
        foreach ($code in Group-ByValue $errors (Get-Key $errors Code) Appearance | Sort-Object Item) {
            foreach ($alike in Group-ByLikeness $code.Group $code.Group.Message $Threshold) {
                $files = @([Linq.Enumerable]::Distinct([string[]] @($alike.Items.File | Where-Object { $_ })))
                [pscustomobject] @{
                    Count = $alike.Count; Code = $code.Item; Message = $alike.Example.Message
                    Files = $files.Count; FileNames = $files
                } | Add-Member MemberSet PSStandardMembers ([Management.Automation.PSMemberInfo[]] $shown) -PassThru
            }
        }
    }
}
