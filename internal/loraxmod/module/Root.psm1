# The sources are ASCII, because Windows PowerShell reads a file without a mark in the local code page.
# They keep to C# 5, which is the newest that it compiles.
Set-StrictMode -Off

if (-not ('LoraxMod.SyntaxProcess' -as [type])) {
    $compilation = @{ LiteralPath = [IO.Directory]::GetFiles($PSScriptRoot, '*.cs'); ErrorAction = 'Stop' }
    if ($PSEdition -eq 'Desktop') { $compilation.ReferencedAssemblies = 'System.Runtime.Serialization', 'System.Xml' }
    Microsoft.PowerShell.Utility\Add-Type @compilation
}
[LoraxMod.SyntaxProgram]::PaddockPath = [IO.File]::ReadAllText("$PSScriptRoot/paddock-path.txt")

. "$PSScriptRoot/Nodes.ps1"
. "$PSScriptRoot/Diff.ps1"
. "$PSScriptRoot/Schema.ps1"
. "$PSScriptRoot/Sessions.ps1"
