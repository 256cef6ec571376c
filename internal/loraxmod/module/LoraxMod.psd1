@{
    # Not LoraxMod.psm1, which PowerShell would discover before this file is installed.
    RootModule        = 'Root.psm1'
    # The release of the original module whose commands these are.
    ModuleVersion     = '1.0.6'
    GUID              = '2d9b6c41-58e7-4f03-b1a6-c7e40f3a8d52'
    Description       = 'Commands that parse, search and compare source code with tree-sitter grammars.'
    PowerShellVersion = '5.1'
    # Listed in full, so that PowerShell finds a command without loading the module.
    FunctionsToExport = @(
        'ConvertTo-LoraxAST', 'Find-LoraxNode', 'Find-LoraxFunction', 'Get-LoraxDependency'
        'Compare-LoraxAST', 'Get-LoraxDiff'
        'Get-LoraxSchema'
        'Start-LoraxParserSession', 'Invoke-LoraxParse', 'Stop-LoraxParserSession'
    )
    AliasesToExport   = @('Find-FunctionCalls', 'Get-IncludeDependencies')
    CmdletsToExport   = @()
    VariablesToExport = @()
}
