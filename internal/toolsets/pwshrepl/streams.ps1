# The part of the glue that caches a script's streams, and words them for the reply.

# Returns an object as one line, or nothing if PowerShell's layout says more than its text would.
function Get-ObjectText([psobject] $Object) {
    $text = $Object.PSObject.ToString()
    if ($text.StartsWith($Object.PSObject.BaseObject.GetType().ToString()) -or $Object.PSObject.TypeNames -like '*HelpInfo*') { return }
    if ($Object.PSObject.BaseObject -isnot [Management.Automation.PSCustomObject] -or -not $text.StartsWith('@{')) { return $text }
    Get-NestedText $Object
}

# Returns a value with its members, so many levels down. In PowerShell's own text, a list is the
# name of its type and an inner object is empty.
function Get-NestedText([object] $Value, [int] $Levels = 3) {
    $isRecord = $Value -is [Management.Automation.PSCustomObject] -or $Value -is [Collections.IDictionary]
    if (-not $isRecord -and $Value -isnot [Collections.ICollection]) { return "$Value" }
    # A long list at the last level may be all the siblings of each object, by way of its parent.
    if (-not $Levels -or ($Levels -eq 1 -and $Value.PSBase.Count -gt 20)) { return '...' }
    if (-not $isRecord) {
        $items = foreach ($item in $Value) { if ($item -is [string] -or $item -is [ValueType]) { "$item" } else { Get-NestedText $item ($Levels - 1) } }
        return '{' + ($items -join ', ') + '}'
    }
    $members = if ($Value -is [Collections.IDictionary]) {
        foreach ($pair in $Value.GetEnumerator()) { "$($pair.Key)=$(Get-NestedText $pair.Value ($Levels - 1))" }
    } else {
        foreach ($property in $Value.PSObject.Properties) {
            $inner = $property.Value
            # Most values are simple, and a call for each would slow a long list.
            if ($inner -isnot [string] -and $inner -isnot [ValueType]) { $inner = Get-NestedText $inner ($Levels - 1) }
            "$($property.Name)=$inner"
        }
    }
    '@{' + ($members -join '; ') + '}'
}

# Adds each object of the output stream to Entry, and passes on what is to be shown for it.
function Save-Output([hashtable] $Entry) {
    process {
        $Entry.Output.Add($_)
        if ($_ -is [string] -or $_ -is [int] -or $null -eq $_) { return $_ }
        # This short way is for the commonest objects, of which there may be thousands.
        if ($_.PSObject.TypeNames[0] -match '^(Selected\.|System\.Management\.Automation\.PSCustomObject$)' -and $_.ToString -isnot [psscriptmethod]) {
            return Get-NestedText $_
        }
        $text = Get-ObjectText $_
        if ($null -ne $text) { $text } else { , $_ }
    }
}

# Adds each record of the other streams to its list in Entry. Only Write-Host's are shown at once.
function Save-Record([hashtable] $Entry) {
    process {
        $record = $_
        if ($record -is [string]) { $record }
        elseif ($record -is [Management.Automation.ErrorRecord]) {
            $Entry.Error.Add($record)
            # A program's stderr arrives as error records, but is no sign of failure.
            if ($record.FullyQualifiedErrorId -notlike 'NativeCommandError*') { $Entry.ExitCode = 1 }
        } elseif ($record -is [Management.Automation.WarningRecord]) { $Entry.Warning.Add($record.Message) }
        elseif ($record -is [Management.Automation.VerboseRecord]) { $Entry.Verbose.Add($record.Message) }
        elseif ($record -is [Management.Automation.DebugRecord]) { $Entry.Debug.Add($record.Message) }
        elseif ($record -is [Management.Automation.InformationRecord]) {
            $Entry.Information.Add("$record")
            if ($record.MessageData.NoNewLine) { $Host.UI.Write("$record") } else { "$record" }
        } else { , $record }
    }
}

# Returns the end of a reply: the records that were held back, each stream's under its title.
function Get-Section([hashtable] $Entry) {
    foreach ($title in 'Errors', 'Warnings', 'Verbose', 'Debug') {
        $records = $Entry[$title.TrimEnd('s')]
        if ($records.Count) { "`n${title}:`n  " + (@(foreach ($record in $records) { "$record" }) -join "`n  ") }
    }
}
