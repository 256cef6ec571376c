# Showing results and writing them to files.

function Show {
    <#
    .SYNOPSIS
    Returns its input as a table, a list, JSON or counts.
    .PARAMETER InputObject
    What to print.
    .PARAMETER Format
    table (the default), list and json each give one string. count gives Format-Count's lines.
    .PARAMETER Top
    Prints at most this many items; with count, this many groups. 0 is all.
    .PARAMETER AutoSize
    Whether a table's columns are fitted to all of its rows. The default is $true.
    .EXAMPLE
    Find-Errors build.log | Show -Top 10
    #>
    [CmdletBinding(DefaultParameterSetName = 'Piped')]
    param(
        [Parameter(ParameterSetName = 'Piped', ValueFromPipeline)] [Parameter(ParameterSetName = 'Given', Position = 0)]
        [object[]] $InputObject,
        [Parameter(ParameterSetName = 'Piped', Position = 0)] [Parameter(ParameterSetName = 'Given', Position = 1)]
        [ValidateSet('count', 'table', 'json', 'list')] [string] $Format = 'table',
        [Parameter(ParameterSetName = 'Piped')] [Parameter(ParameterSetName = 'Given', Position = 2)]
        [ValidateRange(0, [int]::MaxValue)] [int] $Top,
        [Parameter(ParameterSetName = 'Piped')] [Parameter(ParameterSetName = 'Given', Position = 3)]
        [bool] $AutoSize = $true
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        $limit = if ($Top) { $Top } else { [int]::MaxValue }
        $first = @($items | Select-Object -First $limit)
        switch ($Format) {
            count { $items | Format-Count | Select-Object -First $limit }
            table { $first | Format-Table -AutoSize:$AutoSize | Out-String -Width 4096 }
            list { $first | Format-List | Out-String -Width 4096 }
            json { if ($first.Count) { Format-Json $first } }
        }
    }
}

# Returns the items as a JSON array, or a single item as itself unless AsArray is given.
function Format-Json([object[]] $Items, [switch] $AsArray) {
    # Windows PowerShell would write the notes that Get-Content puts on each line.
    $plain = @(foreach ($item in $Items) { if ($item -is [string]) { "$item" } else { , $item } })
    if ($plain.Count -eq 1 -and -not $AsArray) { $plain = $plain[0] }
    ConvertTo-Json -InputObject $plain -Depth 5
}

function Export-ToFile {
    <#
    .SYNOPSIS
    Writes its input to a UTF-8 file as text, CSV, JSON or XML, and returns the file.
    .PARAMETER InputObject
    What to write.
    .PARAMETER Path
    The file. Missing folders are created.
    .PARAMETER Format
    auto goes by the extension, and otherwise writes text. xml is for Import-Clixml. json is an array,
    except that a single item is written as itself unless it is appended.
    .PARAMETER Append
    Adds to the file, which stays valid in its format. A CSV file keeps its columns.
    .PARAMETER NoClobber
    Refuses to replace a file.
    .EXAMPLE
    Get-BuildError build.log | Export-ToFile errors.csv
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Mandatory, Position = 0)] [string] $Path,
        [Parameter(Position = 1)] [ValidateSet('auto', 'text', 'csv', 'json', 'xml')] [string] $Format = 'auto',
        [switch] $Append,
        [switch] $NoClobber
    )
    begin {
        $file = Get-FullPath $Path
        $refused = $NoClobber -and -not $Append -and [IO.File]::Exists($file)
        if ($refused) { Write-Error "File already exists: '$Path'. Choose another path, use -Append, or leave out -NoClobber." }
        if ($Format -eq 'auto') { $Format = if ($file -match '\.(csv|json|xml)$') { $Matches[1] } else { 'text' } }
        $items = [Collections.Generic.List[object]]::new()
    }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        if ($refused) { return }
        $old = ''
        if ($Append -and [IO.File]::Exists($file)) {
            $reader = [IO.StreamReader]::new($file)
            try { $old = $reader.ReadToEnd() } finally { $reader.Dispose() }
        }
        $text = switch ($Format) {
            text { Join-Line $old @(ConvertTo-Line $items) }
            csv { Join-Csv $old $items }
            json { if ($Append) { Join-Json $old $items } else { Join-Line '' (Format-Json $items) } }
            xml { Join-Clixml $old $items }
        }
        if ($old -and $Format -in 'text', 'csv') { # the old bytes stay, whatever their encoding
            [IO.File]::AppendAllText($file, $text.Substring($old.Length), $reader.CurrentEncoding)
        } else {
            Write-TextFile $file $text
        }
        Write-Verbose "Exported $($items.Count) items to $Path as $Format"
        Get-Item -LiteralPath $file -Force
    }
}

# The Join functions return a file's old text with more in it, in the file's format.

function Join-Line([string] $Old, [string[]] $Lines) {
    $newline = [Environment]::NewLine
    if (-not $Lines.Count) { return $Old }
    if ($Old -and $Old[-1] -ne "`n") { $Old += $newline }
    $Old + ($Lines -join $newline) + $newline
}

function Join-Csv([string] $Old, [object[]] $Items) {
    $rows = foreach ($item in $Items) {
        if ($item -is [string] -or $item -is [ValueType]) { $item = @{ Value = $item } }
        if ($item -is [Collections.IDictionary]) { $item = [pscustomobject] $item }
        $row = [ordered] @{}
        foreach ($property in $item.PSObject.Properties) {
            $row[$property.Name] = if ($property.Value -is [Collections.IList]) { $property.Value -join '; ' } else { $property.Value }
        }
        [pscustomobject] $row
    }
    if (-not $Old -or -not $rows) { return Join-Line $Old @($rows | ConvertTo-Csv -NoTypeInformation) }
    $header = ($Old -split '\r?\n', 2)[0]
    $columns = @((ConvertFrom-Csv $header, $header).PSObject.Properties.Name)
    $given = @($rows)[0].PSObject.Properties.Name
    if ($columns.Where({ $_ -notin $given }).Count) {
        throw "Cannot append: the file has the columns $header and the input has $($given -join ','). Use another file."
    }
    $extra = @($given).Where({ $_ -notin $columns })
    if ($extra.Count) { Write-Warning "The file has no column for $(Format-Choice $extra), so that is left out." }
    $exact = foreach ($column in $columns) { [WildcardPattern]::Escape($column) }
    Join-Line $Old @($rows | Select-Object $exact | ConvertTo-Csv -NoTypeInformation | Select-Object -Skip 1)
}

function Join-Json([string] $Old, [object[]] $Items) {
    $new = Format-Json $Items -AsArray
    if ($Old -match '^\s*(\[\s*\]\s*)?$') { return Join-Line '' $new }
    try {
        $null = ConvertFrom-Json $Old -ErrorAction Stop
    } catch {
        throw 'Cannot append: the file does not hold JSON. Use another file.'
    }
    if (-not $Items.Count) { return $Old }
    $unclosed = if ($Old -match '^\s*\[') { $Old -replace '\s*\]\s*\z' } else { '[' + $Old.TrimEnd() }
    Join-Line '' ($unclosed + ',' + $new.Substring(1))
}

function Join-Clixml([string] $Old, [object[]] $Items) {
    if ($Old) {
        try {
            $Items = @([Management.Automation.PSSerializer]::Deserialize($Old)) + $Items
        } catch {
            throw 'Cannot append: the file was not written by Export-ToFile or Export-Clixml. Use another file.'
        }
    }
    $temporary = [IO.Path]::GetTempFileName()
    try {
        $Items | Export-Clixml -LiteralPath $temporary
        [IO.File]::ReadAllText($temporary)
    } finally {
        [IO.File]::Delete($temporary)
    }
}
