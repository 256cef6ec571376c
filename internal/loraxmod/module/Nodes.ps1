# The commands that parse a source and return nodes.

function ConvertTo-LoraxAST {
    <#
    .SYNOPSIS
    Parses source code, and returns the root of its syntax tree.
    .DESCRIPTION
    A node has NodeType, StartLine and EndLine (from 1), StartColumn and EndColumn (from 0), Text,
    Extractions, Children, Identity and ToDict(). Code with syntax errors gives a tree with ERROR nodes.
    .PARAMETER Language
    The grammar, such as python. Get-LoraxSchema -ListAvailableLanguages lists them.
    .PARAMETER Code
    The source text. Each piped string is parsed alone, so read a file with Get-Content -Raw.
    .PARAMETER FilePath
    The source file, without wildcards. Files can also be piped from Get-ChildItem.
    .PARAMETER Recurse
    Fills Children with the named nodes, all the way down.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    ('total = price * 2' | ConvertTo-LoraxAST python -Recurse).Children.NodeType
    .EXAMPLE
    (ConvertTo-LoraxAST javascript -FilePath app.js -Recurse).ToDict() | ConvertTo-Json -Depth 100
    #>
    [CmdletBinding(DefaultParameterSetName = 'Code')]
    [OutputType([LoraxMod.ExtractedNode])]
    param(
        [Parameter(Mandatory, Position = 0)] [string] $Language,
        [Parameter(Mandatory, ValueFromPipeline, ValueFromPipelineByPropertyName, ParameterSetName = 'Code')]
        [Alias('Text')] [AllowEmptyString()] [string] $Code,
        [Parameter(Mandatory, ValueFromPipelineByPropertyName, ParameterSetName = 'File')]
        [Alias('FullName', 'ProviderPath')] [string] $FilePath,
        [switch] $Recurse,
        [string] $SchemaPath
    )
    process { [LoraxMod.Commands]::ConvertToTree($PSCmdlet, $Language, $SchemaPath, $Code, $FilePath, $Recurse) }
    end { [LoraxMod.SyntaxProcess]::EndIdle() }
}

function Find-LoraxNode {
    <#
    .SYNOPSIS
    Finds the nodes of the given types in source code.
    .DESCRIPTION
    Nested matches are returned too, in source order and without Children.
    .PARAMETER Language
    The grammar, such as python. Get-LoraxSchema -ListAvailableLanguages lists them.
    .PARAMETER NodeTypes
    The grammar's names for the nodes, which Get-LoraxSchema -ListNodeTypes lists. ERROR finds syntax errors.
    .PARAMETER Code
    The source text. Each piped string is parsed alone, so read a file with Get-Content -Raw.
    .PARAMETER FilePath
    The source file, without wildcards. Files can also be piped from Get-ChildItem.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    'print(len(rows))' | Find-LoraxNode python call | ForEach-Object { $_.Extractions.callable }
    .EXAMPLE
    Find-LoraxNode javascript class_declaration, comment -FilePath app.js
    #>
    [CmdletBinding(DefaultParameterSetName = 'Code')]
    [OutputType([LoraxMod.ExtractedNode])]
    param(
        [Parameter(Mandatory, Position = 0)] [string] $Language,
        [Parameter(Mandatory, Position = 1)] [string[]] $NodeTypes,
        [Parameter(Mandatory, ValueFromPipeline, ValueFromPipelineByPropertyName, ParameterSetName = 'Code')]
        [Alias('Text')] [AllowEmptyString()] [string] $Code,
        [Parameter(Mandatory, ValueFromPipelineByPropertyName, ParameterSetName = 'File')]
        [Alias('FullName', 'ProviderPath')] [string] $FilePath,
        [string] $SchemaPath
    )
    process { [LoraxMod.Commands]::FindNodes($PSCmdlet, $Language, $SchemaPath, $Code, $FilePath, $NodeTypes) }
    end { [LoraxMod.SyntaxProcess]::EndIdle() }
}

function Find-LoraxFunction {
    <#
    .SYNOPSIS
    Finds the definitions of functions and methods in source code.
    .DESCRIPTION
    It knows bash, c, cpp, csharp, go, java, javascript, php, python, ruby, rust and typescript, and warns
    for any other language. Its alias Find-FunctionCalls also finds definitions, not calls.
    .PARAMETER Language
    The grammar, such as python. Get-LoraxSchema -ListAvailableLanguages lists them.
    .PARAMETER Code
    The source text. Each piped string is parsed alone, so read a file with Get-Content -Raw.
    .PARAMETER FilePath
    The source file, without wildcards. Files can also be piped from Get-ChildItem.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    'def area(r): return 3.14 * r * r' | Find-LoraxFunction python | Select-Object Identity, StartLine
    .EXAMPLE
    Get-ChildItem *.js | Find-LoraxFunction javascript | Sort-Object { $_.StartLine - $_.EndLine }
    #>
    [CmdletBinding(DefaultParameterSetName = 'Code')]
    [Alias('Find-FunctionCalls')]
    [OutputType([LoraxMod.ExtractedNode])]
    param(
        [Parameter(Mandatory, Position = 0)] [string] $Language,
        [Parameter(Mandatory, ValueFromPipeline, ValueFromPipelineByPropertyName, ParameterSetName = 'Code')]
        [Alias('Text')] [AllowEmptyString()] [string] $Code,
        [Parameter(Mandatory, ValueFromPipelineByPropertyName, ParameterSetName = 'File')]
        [Alias('FullName', 'ProviderPath')] [string] $FilePath,
        [string] $SchemaPath
    )
    process { [LoraxMod.Commands]::FindFunctions($PSCmdlet, $Language, $SchemaPath, $Code, $FilePath) }
    end { [LoraxMod.SyntaxProcess]::EndIdle() }
}

function Get-LoraxDependency {
    <#
    .SYNOPSIS
    Finds the imports and includes in source code, without resolving them.
    .DESCRIPTION
    It knows c, cpp, csharp, go, java, javascript, php, python, ruby, rust and typescript, and warns for any
    other language. It gives exports too in JavaScript and TypeScript, and every call in Ruby.
    .PARAMETER Language
    The grammar, such as python. Get-LoraxSchema -ListAvailableLanguages lists them.
    .PARAMETER Code
    The source text. Each piped string is parsed alone, so read a file with Get-Content -Raw.
    .PARAMETER FilePath
    The source file, without wildcards. Files can also be piped from Get-ChildItem.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    ('import os, sys' | Get-LoraxDependency python).Text
    .EXAMPLE
    Get-LoraxDependency javascript -FilePath app.js | ForEach-Object { $_.Extractions.value }
    #>
    [CmdletBinding(DefaultParameterSetName = 'Code')]
    [Alias('Get-IncludeDependencies')]
    [OutputType([LoraxMod.ExtractedNode])]
    param(
        [Parameter(Mandatory, Position = 0)] [string] $Language,
        [Parameter(Mandatory, ValueFromPipeline, ValueFromPipelineByPropertyName, ParameterSetName = 'Code')]
        [Alias('Text')] [AllowEmptyString()] [string] $Code,
        [Parameter(Mandatory, ValueFromPipelineByPropertyName, ParameterSetName = 'File')]
        [Alias('FullName', 'ProviderPath')] [string] $FilePath,
        [string] $SchemaPath
    )
    process { [LoraxMod.Commands]::FindDependencies($PSCmdlet, $Language, $SchemaPath, $Code, $FilePath) }
    end { [LoraxMod.SyntaxProcess]::EndIdle() }
}
