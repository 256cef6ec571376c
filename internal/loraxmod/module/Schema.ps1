function Get-LoraxSchema {
    <#
    .SYNOPSIS
    Describes a grammar's node types and their fields, or lists the languages.
    .DESCRIPTION
    Given only a language, it returns a schema object, whose methods Get-Member lists. It needs no network.
    .PARAMETER Language
    The grammar, such as python.
    .PARAMETER ListNodeTypes
    Returns the names of the named node types.
    .PARAMETER NodeType
    Returns the names of this type's fields.
    .PARAMETER ExtractionPlan
    With NodeType, returns the field that plays each role in a node's Extractions, or null.
    .PARAMETER ListAvailableLanguages
    Returns the names of the languages that can be parsed.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    Get-LoraxSchema -ListAvailableLanguages
    .EXAMPLE
    Get-LoraxSchema python -NodeType function_definition -ExtractionPlan
    .EXAMPLE
    (Get-LoraxSchema python).GetFieldTypes('class_definition', 'body')
    #>
    [CmdletBinding(DefaultParameterSetName = 'Schema')]
    [OutputType([LoraxMod.SchemaReader], [string], [Collections.Generic.Dictionary[string, string]])]
    param(
        [Parameter(Mandatory, Position = 0, ParameterSetName = 'Schema')]
        [Parameter(Position = 0, ParameterSetName = 'Languages')] [string] $Language,
        [string] $SchemaPath,
        [switch] $ListNodeTypes,
        [string] $NodeType,
        [switch] $ExtractionPlan,
        [Parameter(Mandatory, ParameterSetName = 'Languages')] [switch] $ListAvailableLanguages
    )
    if ($ListAvailableLanguages) {
        [LoraxMod.Commands]::ListLanguages($PSCmdlet, $Language)
    } else {
        [LoraxMod.Commands]::QuerySchema($PSCmdlet, $Language, $SchemaPath, $ListNodeTypes, $NodeType, $ExtractionPlan)
    }
    [LoraxMod.SyntaxProcess]::EndIdle()
}
