# How the commands turn their input into lines, and read and write files.

$script:ColourCodes = [regex] '\x1b\[[0-9;?]*[ -/]*[@-~]'

# Returns objects as the lines that the console would show, without colours.
function ConvertTo-Line([object[]] $Items) {
    $objects = [Collections.Generic.List[object]]::new()
    foreach ($item in $Items) {
        if ($null -eq $item) { continue }
        $isText = $item -is [IConvertible] -or
            $item -is [Management.Automation.ErrorRecord] -or $item -is [Microsoft.PowerShell.Commands.MatchInfo]
        if (-not $isText) {
            $objects.Add($item)
            continue
        }
        if ($objects.Count) {
            Format-AsLine $objects
            $objects.Clear()
        }
        $text = "$item" -replace $script:ColourCodes
        if ($text.IndexOf([char] 10) -lt 0) { $text.TrimEnd([char] 13) } else { $text -replace '\r?\n\z' -split '\r?\n' }
    }
    if ($objects.Count) { Format-AsLine $objects }
}

function Format-AsLine([object[]] $Objects) {
    $text = ($Objects | Out-String -Width 4096).Trim([char] 13, [char] 10) -replace '(?m) +(?=\r?$)'
    if ($text) { ConvertTo-Line $text }
}

# Replaces each result of Find-Errors or Find-Warnings with the lines that it counts.
function Expand-Tally([object[]] $Items) {
    foreach ($item in $Items) {
        $isTally = $item -is [Management.Automation.PSCustomObject] -and "$($item.PSObject.Properties.Name)" -ceq 'Count Item'
        if ($isTally) { @($item.Item) * $item.Count } else { , $item }
    }
}

# An object without a text of its own gives its type's name, its properties or its elements.
function Test-OwnText([object] $Item) {
    $Item -isnot [Management.Automation.PSCustomObject] -and $Item -isnot [Collections.IEnumerable] -and
        "$Item" -notin $Item.PSObject.TypeNames
}

# Returns the strings that a command searches. An object with a text of its own, such as a
# file's path, gives that text. Other objects give the lines that the console would show.
function ConvertTo-Text([object[]] $Items) {
    $objects = [Collections.Generic.List[object]]::new()
    foreach ($item in Expand-Tally $Items) {
        if ($null -eq $item) { continue }
        if ($item -isnot [string] -and -not (Test-OwnText $item)) {
            $objects.Add($item)
            continue
        }
        if ($objects.Count) {
            Format-AsLine $objects
            $objects.Clear()
        }
        "$item" -replace $script:ColourCodes
    }
    if ($objects.Count) { Format-AsLine $objects }
}

# ConvertTo-Text for a command that answers while its input still arrives. Objects wait in
# Pending for the next string or the input's end, since a table needs all of its rows.
function Receive-Text([Collections.Generic.List[object]] $Pending, [object[]] $Items) {
    if (-not $Items.Count) { return }
    $Pending.AddRange($Items)
    if ($Items[-1] -isnot [string] -and $Items[-1] -isnot [Microsoft.PowerShell.Commands.MatchInfo]) { return }
    ConvertTo-Text $Pending
    $Pending.Clear()
}

# Returns the lines of the piped items, then those of Source: a file, a cached run, or files by wildcard.
function Read-Source([object[]] $Items, [string] $Source) {
    ConvertTo-Line @(ConvertTo-Text $Items)
    if (-not $Source) { return }
    if (Test-Path -LiteralPath $Source -PathType Leaf) {
        ConvertTo-Line ([IO.File]::ReadAllLines((Get-FullPath $Source)))
    } elseif ((Get-Cache).ContainsKey($Source)) {
        Read-CachedRun $Source
    } elseif (Test-Path -Path $Source -PathType Leaf -ErrorAction Ignore) {
        foreach ($file in Convert-Path -Path $Source) { if ([IO.File]::Exists($file)) { Read-Source -Source $file } }
    } else {
        Write-Error "File not found: '$Source' is neither a file nor a cached run. Give one of those, or pipe the text in."
    }
}

# .NET does not know PowerShell's current location.
function Get-FullPath([string] $Path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

# Parses JSON, leaving text that looks like a date as text where PowerShell can.
function ConvertFrom-JsonText([string] $Json) {
    $options = @{ InputObject = $Json; ErrorAction = 'Stop' }
    if ((Get-Command ConvertFrom-Json).Parameters.ContainsKey('DateKind')) { $options.DateKind = 'String' }
    $value = ConvertFrom-Json @options
    $value
}

function Read-Json([string] $Path) {
    ConvertFrom-JsonText ([IO.File]::ReadAllText((Get-FullPath $Path)))
}

function New-Regex([string] $Pattern, [Text.RegularExpressions.RegexOptions] $Options = 'None') {
    try {
        [regex]::new($Pattern, $Options, [timespan]::FromSeconds(5))
    } catch {
        throw "Not a regular expression: $($_.Exception.GetBaseException().Message)"
    }
}

function Format-Choice([string[]] $Names) {
    if ($Names) { ($Names | Sort-Object) -join ', ' } else { 'none' }
}

# Writes UTF-8 without a mark, in every version of PowerShell.
function Write-TextFile([string] $Path, [string] $Text) {
    $file = Get-FullPath $Path
    try {
        $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($file))
        [IO.File]::WriteAllText($file, $Text)
    } catch {
        throw "Cannot write '$Path': $($_.Exception.GetBaseException().Message)"
    }
}

# A name matches itself even where it holds wildcard characters.
function Test-Name([string] $Name, [string] $Filter) {
    $Name -eq $Filter -or ($Filter -match '[*?]' -and $Name -like $Filter)
}
