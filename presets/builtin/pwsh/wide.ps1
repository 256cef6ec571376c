# Lays out an eval's tables and lists with no right edge. PowerShell's own layout drops the
# columns that do not fit the terminal, cuts cells and wraps values.
#
# It is read into the hook's scope when an eval first shows an object. PowerShell still chooses
# the view and turns values into text, and it writes groups' titles and all other shapes.
# An $Output is the state of one Out-Default: see $outDefault in hook.ps1.

$script:formatDefault = [Management.Automation.CmdletInfo]::new('Format-Default', [Microsoft.PowerShell.Commands.FormatDefaultCommand])
$script:packetNamespace = 'Microsoft.PowerShell.Commands.Internal.Format'
$script:centered, $script:rightAligned = 2, 3
# PowerShell too sizes the columns by the rows of so many milliseconds.
$script:lookAhead = 300

# Turns objects into the packets that Format-Table and its like make, and passes theirs on.
function script:ConvertTo-Packet {
    begin { $formatter = $null }
    process {
        if ($_.PSObject.BaseObject.GetType().Namespace -ceq $packetNamespace) {
            # A packet ends a table of unformatted objects.
            $packet = $_
            if ($formatter) { $formatter.End() }
            $formatter = $null
            return $packet
        }
        if (-not $formatter) {
            $formatter = { & $formatDefault }.GetSteppablePipeline()
            $formatter.Begin($true)
        }
        $formatter.Process($_)
    }
    end { if ($formatter) { $formatter.End() } }
}

filter script:Write-Packet([hashtable] $Output) {
    $packet = $_
    $entry, $table = $packet.formatEntryInfo, $Output.Table
    if ($table -and $entry.formatPropertyFieldList) {
        $cells = @(foreach ($field in $entry.formatPropertyFieldList) { [string] $field.propertyValue })
        # Most rows of a long table take this short way.
        if ($table.Template -and -join $cells -cnotmatch '[^ -~]') { return $Output.Sink.Process(($table.Template -f $cells).TrimEnd(' ')) }
        $table.Rows.Add($cells)
        if ($table.Widths -or $table.Clock.ElapsedMilliseconds -ge $table.LookAhead) { $Output.Sink.Process((Read-TableText $table)) }
        return
    }
    if ($table.Rows.Count) { $Output.Sink.Process((Read-TableText $table)) }
    if ($entry.listViewFieldList -and -not $packet.outOfBand) {
        $Output.Sink.Process((Get-ListText $entry.listViewFieldList))
        return
    }
    if ($packet.shapeInfo.tableColumnInfoList) {
        $Output.Table = Initialize-Table $packet
        # A table without columns leaves PowerShell only the titles and the blank lines.
        $header = [Activator]::CreateInstance($packet.shapeInfo.GetType(), $true)
        $packet = [Activator]::CreateInstance($packet.GetType(), $true)
        $packet.shapeInfo = $header
    } elseif ($table -and $packet.GetType().Name -ceq 'GroupStartData') {
        $table.Widths = $table.Template = $null
        $table.Clock.Restart()
    } elseif ($packet.GetType().Name -ceq 'FormatEndData') {
        $Output.Table = $null
    }
    $Output.Sink.Process($packet)
}

function script:Initialize-Table([psobject] $Start) {
    $columns = $Start.shapeInfo.tableColumnInfoList
    $isFixed = $columns[0].width -and -not $Start.autosizeInfo
    @{
        Columns = $columns
        HasHeader = -not $Start.shapeInfo.hideHeader
        IsFixed = $isFixed
        LookAhead = if ($isFixed) { 0 } elseif ($Start.autosizeInfo) { [long]::MaxValue } else { $lookAhead }
        Clock = [Diagnostics.Stopwatch]::StartNew()
        Rows = [Collections.Generic.List[object]]::new()
        Widths = $null
        Template = $null
    }
}

# Returns the rows that wait, under the header if they are the first, and forgets them.
function script:Read-TableText([hashtable] $Table) {
    $lines = @(
        if (-not $Table.Widths) {
            $labels = @(foreach ($column in $Table.Columns) { if ($null -ne $column.label) { $column.label } else { $column.propertyName } })
            $Table.Widths = @(Measure-Column $Table $labels)
            $Table.Template = Get-RowTemplate $Table
            if ($Table.HasHeader) {
                Get-RowText $Table $labels
                Get-RowText $Table @(foreach ($label in $labels) { '-' * (Measure-Text $label) })
            }
        }
        foreach ($cells in $Table.Rows) {
            if ($Table.Template -and -join $cells -cnotmatch '[^ -~]') { ($Table.Template -f $cells).TrimEnd(' ') } else { Get-RowText $Table $cells }
        }
    )
    $Table.Rows.Clear()
    $lines -join [Environment]::NewLine
}

function script:Measure-Column([hashtable] $Table, [string[]] $Labels) {
    for ($i = 0; $i -lt $Labels.Count; $i++) {
        $width = Measure-Text $Labels[$i]
        if ($Table.IsFixed) { $width = [Math]::Max($width, $Table.Columns[$i].width) }
        foreach ($row in $Table.Rows) {
            $text = $row[$i]
            $cells = if ($text -cmatch '[^ -~]') { Measure-Text $text } else { $text.Length }
            if ($cells -gt $width) { $width = $cells }
        }
        $width
    }
}

# Returns the format string for a row of plain ASCII, or nothing if a column is centered.
function script:Get-RowTemplate([hashtable] $Table) {
    $fields = for ($i = 0; $i -lt $Table.Widths.Count; $i++) {
        $alignment = $Table.Columns[$i].alignment
        if ($alignment -eq $centered) { return }
        $sign = if ($alignment -ne $rightAligned) { '-' }
        "{$i,$sign$($Table.Widths[$i])}"
    }
    $fields -join ' '
}

# Returns the number of terminal cells that the text's longest line takes.
function script:Measure-Text([string] $Text) {
    if ($Text -cnotmatch '[^ -~]') { return $Text.Length }
    $widest = 0
    foreach ($line in $Text -replace '\e\[[\d;]*m' -split '\r?\n') { $widest = [Math]::Max($widest, $Host.UI.RawUI.LengthInBufferCells($line)) }
    $widest
}

# A cell that is wider than its column pushes the rest of its row along.
function script:Get-RowText([hashtable] $Table, [string[]] $Cells) {
    if ($Cells -match '\n') {
        $split = @(foreach ($cell in $Cells) { , ($cell.TrimEnd() -split '\r?\n') })
        $height = 0
        foreach ($lines in $split) { $height = [Math]::Max($height, $lines.Count) }
        for ($n = 0; $n -lt $height; $n++) { Get-RowText $Table @(foreach ($lines in $split) { "$($lines[$n])" }) }
        return
    }
    $padded = for ($i = 0; $i -lt $Cells.Count; $i++) {
        $text = $Cells[$i]
        $spare = $Table.Widths[$i] - $(if ($text -cmatch '[^ -~]') { Measure-Text $text } else { $text.Length })
        if ($spare -lt 0) { $spare = 0 }
        $alignment = $Table.Columns[$i].alignment
        $before = if ($alignment -eq $rightAligned) { $spare } elseif ($alignment -eq $centered) { $spare -shr 1 } else { 0 }
        ' ' * $before + $text + ' ' * ($spare - $before)
    }
    ($padded -join ' ').TrimEnd(' ')
}

function script:Get-ListText([object] $Fields) {
    $labels = @(foreach ($field in $Fields) { if ($null -ne $field.label) { $field.label } else { $field.propertyName } })
    $width = Measure-Text ($labels -join "`n")
    $break = [Environment]::NewLine
    $lines = for ($i = 0; $i -lt $labels.Count; $i++) {
        $value = $Fields[$i].formatPropertyField.propertyValue -replace '\r?\n', ($break + ' ' * ($width + 3))
        $labels[$i] + ' ' * ($width - (Measure-Text $labels[$i])) + ' : ' + $value
    }
    ($lines -join $break) + $break
}
