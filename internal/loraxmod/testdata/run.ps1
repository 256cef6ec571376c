# Runs the cases, each in an empty folder, and writes what failed as JSON.
param([string] $Report)

Set-StrictMode -Version Latest # the module must not depend on a lenient caller
$Failures = @{}

function Case([string] $Title, [scriptblock] $Body) {
    Push-Location (New-Item -ItemType Directory "case $($Failures.Count)")
    try {
        $stray = & $Body *>&1
        $Failures[$Title] = if ($null -ne $stray) { "stray output: $stray" } else { '' }
    } catch {
        $Failures[$Title] = "$_`n$($_.ScriptStackTrace)"
    }
    Pop-Location
}

# Compares as text, with | between items.
function Same([object] $Got, [string] $Want) {
    $text = @($Got | ForEach-Object { "$_" }) -join '|'
    if (-not $text.Equals($Want)) { throw "got '$text', want '$Want'" }
}

# Checks that the action's only output is one non-terminating error, as "ID: MESSAGE", or one warning.
function Reports([scriptblock] $Action, [string] $Like) {
    $text = @(& $Action 2>&1 3>&1 | ForEach-Object {
        if ($_ -is [Management.Automation.ErrorRecord]) { "$($_.FullyQualifiedErrorId): $_" } else { "$($_.GetType().Name): $_" }
    })
    if ($text.Count -ne 1 -or $text[0] -notlike $Like) { throw "got '$text', want '$Like'" }
}

function Save([string] $Name, [string] $Text, [Text.Encoding] $Encoding = [Text.UTF8Encoding]::new($false)) {
    [IO.File]::WriteAllText([IO.Path]::Combine($PWD.ProviderPath, $Name), $Text, $Encoding)
}

Case 'the module loads on first use, in silence' {
    Same @(Get-Module LoraxMod).Count 0
    Same ('def f(): pass' | Find-FunctionCalls python).Identity f
    Import-Module LoraxMod -Force
    Same (Get-Module LoraxMod).ExportedCommands.Count 12
}

foreach ($file in Get-ChildItem $PSScriptRoot -Filter *.cases.ps1) { . $file.FullName }
[IO.File]::WriteAllText($Report, (ConvertTo-Json $Failures))
