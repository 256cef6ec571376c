# The two names of the command that compares sources.

function Compare-LoraxAST {
    <#
    .SYNOPSIS
    Compares two versions of source code by their declarations.
    .DESCRIPTION
    The result has Changes, Summary, HasChanges and ToDict(). A change is the Add, Remove, Modify, Move or
    Rename of a function, class, variable or import. What lies outside every declaration is not compared.
    .PARAMETER OldCode
    The earlier text.
    .PARAMETER NewCode
    The later text.
    .PARAMETER OldPath
    The earlier file.
    .PARAMETER NewPath
    The later file.
    .PARAMETER Language
    The grammar, such as python. Get-LoraxSchema -ListAvailableLanguages lists them.
    .PARAMETER IncludeFullText
    Keeps OldValue and NewValue whole. Otherwise they are cut at 100 characters.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    (Compare-LoraxAST 'def rate(): return 1' 'def rate(): return 2' -Language python).Changes
    .EXAMPLE
    (Compare-LoraxAST -OldPath app.old.js -NewPath app.js -Language javascript).Summary
    #>
    [CmdletBinding(DefaultParameterSetName = 'Code')]
    [OutputType([LoraxMod.DiffResult])]
    param(
        [Parameter(Mandatory, Position = 0, ParameterSetName = 'Code')] [AllowEmptyString()] [string] $OldCode,
        [Parameter(Mandatory, Position = 1, ParameterSetName = 'Code')] [AllowEmptyString()] [string] $NewCode,
        [Parameter(Mandatory, ParameterSetName = 'Files')] [string] $OldPath,
        [Parameter(Mandatory, ParameterSetName = 'Files')] [string] $NewPath,
        [Parameter(Mandatory)] [string] $Language,
        [switch] $IncludeFullText,
        [string] $SchemaPath
    )
    [LoraxMod.Commands]::Compare($PSCmdlet, $Language, $SchemaPath, $OldCode, $NewCode, $OldPath, $NewPath, $IncludeFullText)
    [LoraxMod.SyntaxProcess]::EndIdle()
}

function Get-LoraxDiff {
    <#
    .SYNOPSIS
    Compares two versions of source code by their declarations, exactly as Compare-LoraxAST does.
    .PARAMETER OldCode
    The earlier text.
    .PARAMETER NewCode
    The later text.
    .PARAMETER OldPath
    The earlier file.
    .PARAMETER NewPath
    The later file.
    .PARAMETER Language
    The grammar, such as python. Get-LoraxSchema -ListAvailableLanguages lists them.
    .PARAMETER IncludeFullText
    Keeps OldValue and NewValue whole. Otherwise they are cut at 100 characters.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    (Get-LoraxDiff 'def rate(): return 1' 'def speed(): return 1' -Language python).Changes.NewIdentity
    #>
    [CmdletBinding(DefaultParameterSetName = 'Code')]
    [OutputType([LoraxMod.DiffResult])]
    param(
        [Parameter(Mandatory, Position = 0, ParameterSetName = 'Code')] [AllowEmptyString()] [string] $OldCode,
        [Parameter(Mandatory, Position = 1, ParameterSetName = 'Code')] [AllowEmptyString()] [string] $NewCode,
        [Parameter(Mandatory, ParameterSetName = 'Files')] [string] $OldPath,
        [Parameter(Mandatory, ParameterSetName = 'Files')] [string] $NewPath,
        [Parameter(Mandatory)] [string] $Language,
        [switch] $IncludeFullText,
        [string] $SchemaPath
    )
    [LoraxMod.Commands]::Compare($PSCmdlet, $Language, $SchemaPath, $OldCode, $NewCode, $OldPath, $NewPath, $IncludeFullText)
    [LoraxMod.SyntaxProcess]::EndIdle()
}
