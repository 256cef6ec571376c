# Runs the cases, each in an empty folder with nothing stored, and writes what failed as JSON.
param([string] $Report)

Set-StrictMode -Version Latest # the module must not depend on a lenient caller
$Fixtures = Join-Path $PSScriptRoot '../../digest/testdata'
$Failures = @{}

function Case([string] $Title, [scriptblock] $Body) {
    $global:DevRunCache = $global:DevRunScripts = $global:BrickStore = $null
    Push-Location (New-Item -ItemType Directory "case $($Failures.Count)")
    try {
        $stray = & $Body *>&1 | Where-Object { $_ -isnot [Management.Automation.InformationRecord] }
        $Failures[$Title] = if ($null -ne $stray) { "stray output: $stray" } else { '' }
    } catch {
        $Failures[$Title] = "$_`n$($_.ScriptStackTrace)"
    }
    Pop-Location
}

# Compares as text, with | between items.
function Same([object] $Got, [string] $Want) {
    $text = @($Got | ForEach-Object { "$_" }) -join '|'
    if ($text -cne $Want) { throw "got '$text', want '$Want'" }
}

function Fails([scriptblock] $Action, [string] $Like) {
    try { $null = & $Action } catch { if ("$_" -like "*$Like*") { return } else { throw } }
    throw "no error like '$Like'"
}

# Returns each record that Action writes as "STREAM: text", and plain output as its text.
function Trace-Stream([scriptblock] $Action) {
    & $Action *>&1 | ForEach-Object { ($_.GetType().Name -replace 'Record$', ': ' -replace '^\w+$') + "$_".Trim() }
}

# Returns the lines that the console would show, with single spaces and without times.
function Format-Shown([object] $Value) {
    @($Value | Out-String -Stream -Width 200) -replace '\x1b\[[\d;]*m' -replace '\d+[-/.]\d+[-/.]\d+ [\d:]+(\s[AP]M)?', 'TIME' -replace '\s+', ' ' -replace '^ | $' -ne ''
}

foreach ($file in Get-ChildItem $PSScriptRoot -Filter *.cases.ps1) { . $file.FullName }
$result = @{ Commands = (Get-Command -Module AgentBlocks).Name; Failures = $Failures }
[IO.File]::WriteAllText($Report, (ConvertTo-Json $result))
