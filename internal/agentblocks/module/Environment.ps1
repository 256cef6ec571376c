# Environment variables: exporting them, and keeping a pipeline's text in one.

function Remove-EnvironmentVariable([string] $Name) {
    [Environment]::SetEnvironmentVariable($Name, [NullString]::Value)
}

# Returns the variables, by name, that match one of Include, if there is any, and none of Exclude.
function Select-Environment([string[]] $Include, [string[]] $Exclude) {
    $all = [Environment]::GetEnvironmentVariables()
    $chosen = [Collections.Specialized.OrderedDictionary]::new([StringComparer]::Ordinal)
    foreach ($name in $all.PSBase.Keys | Sort-Object) {
        $isMatch = { $name -eq $_ -or $name -like $_ }
        if ($Include -and -not $Include.Where($isMatch)) { continue }
        if ($Exclude -and $Exclude.Where($isMatch)) { continue }
        $chosen["$name"] = $all[$name]
    }
    $chosen
}

function ConvertTo-EnvironmentJson([Collections.IDictionary] $Variables) {
    $document = [ordered] @{
        ExportedAt = Format-Timestamp; Machine = [Environment]::MachineName; User = [Environment]::UserName
        VariableCount = $Variables.PSBase.Count; Variables = $Variables
    }
    # Readers look for a variable either under Variables or at the top.
    foreach ($pair in $Variables.GetEnumerator()) {
        if (-not $document.Contains($pair.Key)) { $document[$pair.Key] = $pair.Value }
    }
    ConvertTo-Json $document
}

function ConvertTo-EnvironmentScript([Collections.IDictionary] $Variables) {
    $header = '# Environment variable snapshot', "# Exported: $(Format-Timestamp)", "# Machine: $([Environment]::MachineName)",
    "# User: $([Environment]::UserName)", "# Variables: $($Variables.PSBase.Count)", ''
    $assignments = foreach ($pair in $Variables.GetEnumerator()) {
        if ($pair.Key -match '^\w+\z') { # PowerShell also reads three typographic quotes as "
            '$env:{0} = "{1}"' -f $pair.Key, ($pair.Value -replace '[`$"\u201c-\u201e]', '`$0')
        } else {
            "[Environment]::SetEnvironmentVariable($(ConvertTo-Literal $pair.Key), $(ConvertTo-Literal $pair.Value))"
        }
    }
    @($header; $assignments) -join "`n"
}

function Write-PrivateFile([string] $Path, [string] $Text) {
    Write-TextFile $Path ''
    if (($IsLinux -or $IsMacOS) -and ('IO.UnixFileMode' -as [type]) -and (Get-FullPath $Path) -notlike '/dev/*') {
        [IO.File]::SetUnixFileMode((Get-FullPath $Path), 'UserRead, UserWrite')
    }
    Write-TextFile $Path $Text
}

# Returns whether a command's line pipes, assigns or redirects its output, or has it in an expression.
function Test-OutputUsed([Management.Automation.InvocationInfo] $Call) {
    if ($Call.PipelinePosition -lt $Call.PipelineLength) { return $true }
    $line = [Management.Automation.Language.Parser]::ParseInput($Call.Line, [ref] $null, [ref] $null)
    $isCall = { $args[0] -is [Management.Automation.Language.CommandAst] -and $args[0].Extent.StartColumnNumber -eq $Call.OffsetInLine }
    $node = $line.Find($isCall, $true)
    if ($node.Redirections.FromStream -contains 'Output') { return $true }
    for (; $node -and $node -isnot [Management.Automation.Language.ScriptBlockAst]; $node = $node.Parent) {
        if ($node -is [Management.Automation.Language.AssignmentStatementAst]) { return $true }
        if ($node -is [Management.Automation.Language.ExpressionAst]) { return $true }
    }
    $false
}

function Export-Environment {
    <#
    .SYNOPSIS
    Shows the environment variables, returns them as text, or writes them to a file and returns that.
    .DESCRIPTION
    Values are not masked: leave out secrets with Exclude. On Linux and macOS, from PowerShell 7.3, the
    file is readable by its owner alone.

    JSON has ExportedAt, Machine, User, VariableCount and Variables, and each variable again at the top.
    PowerShell is a script that sets them again. Console is a list on the host with long values cut; in a
    file, or when piped, assigned or redirected, it is whole lines of NAME=value.
    .PARAMETER Path
    The file.
    .PARAMETER Include
    The names to export, with or without wildcards. The default is all.
    .PARAMETER Exclude
    The names to leave out, with or without wildcards.
    .PARAMETER Format
    JSON, PowerShell or Console. The default is PowerShell for a .ps1 file, JSON for another file or
    when piped, assigned or redirected, and otherwise Console.
    .EXAMPLE
    Export-Environment env.ps1 -Include 'DOTNET_*'
    #>
    [CmdletBinding()]
    param(
        [string] $Path,
        [string[]] $Include,
        [string[]] $Exclude,
        [ValidateSet('JSON', 'PowerShell', 'Console')] [string] $Format
    )
    $variables = Select-Environment $Include $Exclude
    $isForHost = -not $Path -and -not (Test-OutputUsed $MyInvocation)
    if (-not $Format) { $Format = if ($isForHost) { 'Console' } elseif ($Path -like '*.ps1') { 'PowerShell' } else { 'JSON' } }
    if ($Format -eq 'Console' -and $isForHost) {
        Write-Host "`nEnvironment Variables ($($variables.PSBase.Count))"
        foreach ($pair in $variables.GetEnumerator()) { Write-Host "$($pair.Key) = $(Limit-Text $pair.Value 60)" }
        return
    }
    $lines = switch ($Format) {
        JSON { ConvertTo-EnvironmentJson $variables }
        PowerShell { ConvertTo-EnvironmentScript $variables }
        Console { foreach ($pair in $variables.GetEnumerator()) { "$($pair.Key)=$($pair.Value)" } }
    }
    if (-not $Path) { return $lines }
    Write-PrivateFile $Path (Join-Line '' $lines)
    Write-Host "Exported $($variables.PSBase.Count) environment variables to $Path"
    Get-Item -LiteralPath (Get-FullPath $Path) -Force
}

# Windows holds no larger variable, and Linux starts no program that would inherit one.
function Test-VariableFit([string] $Text) {
    if ($Text.IndexOf([char] 0) -ge 0) { return $false }
    if ($IsLinux -or $IsMacOS) { [Text.Encoding]::UTF8.GetByteCount($Text) -le 128000 } else { $Text.Length -le 32000 }
}

function Set-EnvironmentTee {
    <#
    .SYNOPSIS
    Passes its input on, and keeps the text in an environment variable and as a stored result.
    .DESCRIPTION
    The input is passed on once it is complete, so that a later Select-Object -First cuts nothing from the
    text. Text that an environment variable cannot safely hold (over 128,000 bytes, over 32,000 characters
    on Windows, or with a NUL) is kept only as a stored result, with a warning.
    Get-BrickStore Results -Detailed returns it.
    .PARAMETER InputObject
    What to pass on.
    .PARAMETER Name
    The variable's name.
    .EXAMPLE
    git status --short | Set-EnvironmentTee CHANGES | Measure-Object
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object] $InputObject,
        [Parameter(Mandatory, Position = 0)] [string] $Name
    )
    begin {
        if ($Name -match '[=\x00]') { throw "'$Name' cannot name an environment variable. Leave out '=' and NUL." }
        $items = [Collections.Generic.List[object]]::new()
    }
    process {
        foreach ($item in @($InputObject)) {
            if ($null -eq $item) { continue }
            $items.Add($item)
            if ($VerbosePreference -eq 'Continue') { Write-Verbose "Tee: $item" }
        }
    }
    end {
        $lines = @(ConvertTo-Line $items)
        (Get-Store).Results[$Name] = [pscustomobject] @{ Name = $Name; Text = $lines -join "`n" }
        $text = Join-Line '' $lines
        if (Test-VariableFit $text) {
            [Environment]::SetEnvironmentVariable($Name, $text)
            Write-Verbose "Stored $($items.Count) items to `$env:$Name"
        } else {
            Remove-EnvironmentVariable $Name
            Write-Warning "The text does not fit an environment variable. Get-BrickStore Results -Detailed has it as '$Name'."
        }
        $items
    }
}
