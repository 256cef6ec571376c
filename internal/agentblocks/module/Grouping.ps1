# Counting and grouping.
#
# A command with the parameter sets Piped and Given takes either an option or its input as its first
# argument, and PowerShell picks the set whose type fits without conversion. Such an option is
# therefore an IConvertible if it is a number: as a double, it would leave "Group-Similar 1" to the input.

# Returns Count, Item and Group for each different key, in order of appearance.
function Group-ByKey([object[]] $Items, [object[]] $Keys, [StringComparer] $Comparer = [StringComparer]::Ordinal) {
    $index = [Collections.Generic.Dictionary[string, object]]::new($Comparer)
    $groups = for ($i = 0; $i -lt $Items.Count; $i++) {
        $text = "$($Keys[$i])"
        if (-not $index.ContainsKey($text)) {
            $index[$text] = [pscustomobject] @{ Count = 0; Item = $Keys[$i]; Group = [Collections.Generic.List[object]]::new() }
            $index[$text]
        }
        $index[$text].Group.Add($Items[$i])
    }
    foreach ($group in $groups) {
        $group.Count = $group.Group.Count
        $group
    }
}

# Returns the largest groups first. Unlike Sort-Object, it keeps groups of equal size in order.
function Get-Ranked([object[]] $Groups) {
    $keys = [long[]]::new($Groups.Count)
    for ($i = 0; $i -lt $keys.Count; $i++) { $keys[$i] = [long] -1 * $Groups[$i].Count * $keys.Count + $i }
    [Array]::Sort($keys)
    foreach ($key in $keys) { $Groups[($key % $keys.Count + $keys.Count) % $keys.Count] }
}

# Returns Count and Item for each different item, compared exactly, commonest first.
function Get-Tally([object[]] $Items) {
    foreach ($group in Get-Ranked @(Group-ByKey $Items $Items)) {
        [pscustomobject] @{ Count = $group.Count; Item = $group.Item }
    }
}

# Returns Count, Item and Group for each different key, with the key's text as Item. Sorted
# groups come in the order of Group-Object followed by Sort-Object Count, which cannot be used
# here: Group-Object refuses custom objects, and is quadratic in Windows PowerShell.
function Group-ByValue([object[]] $Items, [object[]] $Keys, [string] $Order, [bool] $CaseSensitive) {
    $comparer = if ($CaseSensitive) { [StringComparer]::Ordinal } else { [StringComparer]::OrdinalIgnoreCase }
    $groups = @(Group-ByKey $Items $Keys $comparer)
    if ($Order -ne 'Appearance') {
        $comparable = -not $groups.Where({ $null -ne $_.Item -and $_.Item -isnot [IComparable] }, 'First')
        if ($comparable) { $groups = $groups | Sort-Object Item }
        $groups = $groups | Sort-Object Count -Descending:($Order -eq 'Descending')
    }
    foreach ($group in $groups) {
        $key = $group.Item
        $group.Item = if ($key -is [Collections.IList]) { '{' + ($key -join ', ') + '}' } else { '{0}' -f (, $key) }
        $group
    }
}

# Returns one array: each item's Property, or without one the items themselves.
function Get-Key([object[]] $Items, [string] $Property) {
    if (-not $Property -or -not $Items.Count) { return , $Items }
    $keys = [object[]]::new($Items.Count)
    $known = $false
    for ($i = 0; $i -lt $Items.Count; $i++) {
        $keys[$i] = $Items[$i].$Property
        $known = $known -or $null -ne $keys[$i] -or $Items[$i].PSObject.Properties[$Property]
    }
    if (-not $known) {
        Write-Warning "The input has no property '$Property'. It has: $(Format-Choice $Items[0].PSObject.Properties.Name)."
    }
    , $keys
}

function Get-SimilarityType {
    if (-not ('AgentBlocks.Similarity' -as [type])) {
        Add-Type -TypeDefinition ([IO.File]::ReadAllText("$PSScriptRoot/Similarity.cs"))
    }
    'AgentBlocks.Similarity' -as [type]
}

# Returns Count, Example and Items for each set of items whose texts are alike, largest first.
# Example is the set's first item.
function Group-ByLikeness([object[]] $Items, [string[]] $Texts, [double] $Threshold) {
    if (-not $Items.Count) { return }
    foreach ($group in Group-ByKey $Items (Get-SimilarityType)::Leaders($Texts, $Threshold) | Sort-Object Count -Descending) {
        [pscustomobject] @{ Count = $group.Count; Example = $Items[$group.Item]; Items = $group.Group.ToArray() }
    }
}

# Returns what a group is a count of, or nothing for an object that is not a group.
function Get-CountLabel([object] $Item) {
    if ($Item -is [Collections.IDictionary]) { $Item = [pscustomobject] $Item }
    $has = $Item.PSObject.Properties
    if (-not $has['Count']) { return }
    if ($has['Message'] -and $Item.Code) { return "$($Item.Code): $($Item.Message)" }
    foreach ($name in 'Item', 'Text', 'Example', 'Message', 'Name') {
        if ($has[$name]) { return "$($has[$name].Value)" }
    }
}

# Returns what an uncounted item is counted by, or nothing for a record that has no such field.
function Get-ItemLabel([object] $Item) {
    foreach ($name in 'Name', 'Test', 'Code', 'Message') {
        if ("$($Item.$name)") { return "$($Item.$name)" }
    }
    if ($Item -isnot [Management.Automation.PSCustomObject] -and $Item -isnot [Collections.IDictionary]) { "$Item" }
}

function Format-Count {
    <#
    .SYNOPSIS
    Prints groups as lines such as "     3x: item".
    .DESCRIPTION
    Input without any groups is counted first: text as it is, and objects by their Name, Test, Code
    or Message. Anything else passes through unchanged, as does whatever stands among groups.
    .PARAMETER InputObject
    The results of any grouping command, Group-Object included, or items to count.
    .PARAMETER Width
    The width of the count's column. A negative width aligns the count to the left.
    .EXAMPLE
    Get-Content app.log | Group-Similar | Format-Count
    #>
    [CmdletBinding(DefaultParameterSetName = 'Piped')]
    param(
        [Parameter(ParameterSetName = 'Piped', ValueFromPipeline)] [Parameter(ParameterSetName = 'Given', Position = 0)]
        [object] $InputObject,
        [Parameter(ParameterSetName = 'Piped', Position = 0)] [Parameter(ParameterSetName = 'Given', Position = 1)]
        [IConvertible] $Width = 6
    )
    begin {
        $layout = "{0,$([int] $Width)}x: {1}"
        $uncounted = [Collections.Generic.List[object]]::new()
        $hasGroups = $false
    }
    process {
        foreach ($item in @($InputObject)) {
            if ($null -eq $item) { continue }
            $label = if ($item -isnot [string]) { Get-CountLabel $item }
            if ($null -ne $label) {
                $hasGroups = $true
                $uncounted
                $uncounted.Clear()
                $layout -f $item.Count, $label
            } elseif ($hasGroups) {
                $item
            } else {
                $uncounted.Add($item)
            }
        }
    }
    end {
        $labels = [Collections.Generic.List[object]]::new()
        foreach ($item in $uncounted) {
            $label = if ($item -is [string]) { $item } else { Get-ItemLabel $item }
            if ($null -eq $label) { $item } else { $labels.Add($label) }
        }
        foreach ($group in Get-Tally $labels) { $layout -f $group.Count, $group.Item }
    }
}

function Group-By {
    <#
    .SYNOPSIS
    Groups objects by a property, and returns Count, Item (the value as text) and Group, largest first.
    .PARAMETER InputObject
    The objects.
    .PARAMETER Property
    The property to group by. Without it, equal objects are grouped.
    .PARAMETER NoSort
    Keeps the groups in order of appearance.
    .PARAMETER CaseSensitive
    Keeps apart values that differ only in case.
    .EXAMPLE
    Get-ChildItem | Group-By Extension | Format-Count
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [string] $Property,
        [switch] $NoSort,
        [switch] $CaseSensitive
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        if (-not $Property) { $items = @(Expand-Tally $items) }
        $order = if ($NoSort) { 'Appearance' } else { 'Descending' }
        Group-ByValue $items (Get-Key $items $Property) $order $CaseSensitive
    }
}

function Measure-Frequency {
    <#
    .SYNOPSIS
    Counts equal values, and returns Count, Item (the value as text) and Group, commonest first.
    .PARAMETER InputObject
    The values or objects.
    .PARAMETER Property
    The property whose values are counted.
    .PARAMETER Ascending
    Puts the rarest first.
    .PARAMETER CaseSensitive
    Keeps apart values that differ only in case.
    .EXAMPLE
    Get-Content access.log | Select-Column 1 | Measure-Frequency
    #>
    [CmdletBinding()]
    param(
        [Parameter(ValueFromPipeline)] [object[]] $InputObject,
        [Parameter(Position = 0)] [string] $Property,
        [switch] $Ascending,
        [switch] $CaseSensitive
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        if (-not $Property) { $items = @(Expand-Tally $items) }
        $order = if ($Ascending) { 'Ascending' } else { 'Descending' }
        Group-ByValue $items (Get-Key $items $Property) $order $CaseSensitive
    }
}

function Group-Similar {
    <#
    .SYNOPSIS
    Groups similar text, and returns Count, Example and Items, largest first.
    .DESCRIPTION
    Each item joins the first group whose example is alike enough by Jaro-Winkler similarity.
    The example is the group's first item.
    .PARAMETER InputObject
    The lines or objects.
    .PARAMETER Threshold
    The least similarity, from 0 to 1.
    .PARAMETER Property
    The property to compare. Each group then also has Text, the example's value of it.
    .EXAMPLE
    Get-StreamData build Error | Group-Similar -Threshold 0.9
    #>
    [CmdletBinding(DefaultParameterSetName = 'Piped')]
    param(
        [Parameter(ParameterSetName = 'Piped', ValueFromPipeline)] [Parameter(ParameterSetName = 'Given', Position = 0)]
        [object[]] $InputObject,
        [Parameter(ParameterSetName = 'Piped', Position = 0)] [Parameter(ParameterSetName = 'Given', Position = 1)]
        [ValidateRange(0.0, 1.0)] [IConvertible] $Threshold = 0.85,
        [Parameter(ParameterSetName = 'Piped')] [Parameter(ParameterSetName = 'Given', Position = 2)]
        [string] $Property
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.AddRange($InputObject) } }
    end {
        if (-not $Property) { $items = @(Expand-Tally $items) }
        $texts = foreach ($key in (Get-Key $items $Property)) { "$key" }
        foreach ($group in Group-ByLikeness $items $texts $Threshold) {
            if ($Property) { $group.PSObject.Properties.Add([psnoteproperty]::new('Text', "$($group.Example.$Property)")) }
            $group
        }
    }
}

function Get-JaroWinklerDistance {
    <#
    .SYNOPSIS
    Returns the Jaro-Winkler similarity of two strings: 1 if they are equal, 0 if they share nothing.
    .PARAMETER String1
    One string.
    .PARAMETER String2
    The other. Case is ignored.
    .EXAMPLE
    Get-JaroWinklerDistance 'disk full' 'disk fell'
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [AllowEmptyString()] [string] $String1,
        [Parameter(Mandatory)] [AllowEmptyString()] [string] $String2
    )
    (Get-SimilarityType)::Of($String1, $String2)
}
