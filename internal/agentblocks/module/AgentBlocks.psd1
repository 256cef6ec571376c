@{
    # Not AgentBlocks.psm1, which PowerShell would discover before this file is installed.
    RootModule        = 'Root.psm1'
    ModuleVersion     = '1.0.0'
    GUID              = '7c1f5e0a-93b4-4d6e-8a27-5be0c4d91f38'
    Description       = 'Commands that run builds, and reduce their output to what matters.'
    PowerShellVersion = '5.1'
    FormatsToProcess  = 'Formats.ps1xml'
    # Listed in full, so that PowerShell finds a command without loading the module.
    FunctionsToExport = @(
        'Invoke-DevRun', 'Invoke-WithTimeout'
        'Get-DevRunOutput', 'Get-StreamData', 'Get-CachedStreamData', 'Get-BackgroundData', 'Show-StreamSummary'
        'Get-DevRunCacheList', 'Get-DevRunCacheStats', 'Clear-DevRunCache'
        'Format-Count', 'Group-By', 'Measure-Frequency', 'Group-Similar', 'Get-JaroWinklerDistance'
        'Select-RegexMatch', 'Select-TextBetween', 'Select-Column'
        'Find-Errors', 'Find-Warnings', 'Get-BuildError', 'Group-BuildErrors'
        'Show', 'Export-ToFile'
        'Get-Patterns', 'Set-Pattern', 'Test-Pattern', 'Register-OutputPattern'
        'Find-ProjectTools'
        'Add-DevScript', 'Update-DevScriptMetadata', 'Get-DevScripts', 'Remove-DevScript'
        'Invoke-DevScript', 'Invoke-DevScriptChain'
        'Save-Project', 'Import-Project', 'Get-BrickStore', 'Clear-Stored'
        'Export-Environment', 'Set-EnvironmentTee'
    )
    CmdletsToExport   = @()
    AliasesToExport   = @()
    VariablesToExport = @()
}
