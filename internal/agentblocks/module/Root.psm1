# Loading defines functions and fills the store. Expressions and Similarity.cs are compiled on first use.
# The sources are ASCII, because Windows PowerShell reads a file without a mark in the local code page.
Set-StrictMode -Off

$script:StreamNames = 'Output', 'Error', 'Warning', 'Verbose', 'Debug', 'Information'
$script:BuiltinPatterns = $null

. "$PSScriptRoot/Lines.ps1"
. "$PSScriptRoot/Run.ps1"
. "$PSScriptRoot/Timeout.ps1"
. "$PSScriptRoot/Cache.ps1"
. "$PSScriptRoot/Summary.ps1"
. "$PSScriptRoot/Grouping.ps1"
. "$PSScriptRoot/Selecting.ps1"
. "$PSScriptRoot/Diagnostics.ps1"
. "$PSScriptRoot/Output.ps1"
. "$PSScriptRoot/Patterns.ps1"
. "$PSScriptRoot/Learning.ps1"
. "$PSScriptRoot/ProjectTools.ps1"
. "$PSScriptRoot/Scripts.ps1"
. "$PSScriptRoot/ScriptRuns.ps1"
. "$PSScriptRoot/Store.ps1"
. "$PSScriptRoot/Environment.ps1"

# Scripts read the cache's global variable directly, so it exists from the start.
$null = Get-Cache
