# The commands that parse many sources, and count them. Only Stop-LoraxParserSession ends the idle
# paddock-syntax, so that a loop of calls to Invoke-LoraxParse uses one process.

function Start-LoraxParserSession {
    <#
    .SYNOPSIS
    Starts a named session in which Invoke-LoraxParse parses many sources of one language.
    .DESCRIPTION
    It returns the session, which has Parser, Language, StartTime, FilesProcessed, Errors, Duration and
    SessionId. If the id is in use, it warns and leaves that session as it is.
    .PARAMETER SessionId
    The session's name, which is case-sensitive.
    .PARAMETER Language
    The grammar, such as python. Get-LoraxSchema -ListAvailableLanguages lists them.
    .PARAMETER SchemaPath
    A node-types.json to use in place of the grammar's own.
    .EXAMPLE
    Start-LoraxParserSession web javascript
    #>
    [CmdletBinding()]
    [OutputType([LoraxMod.Cmdlets.ParserSession])]
    param(
        [Parameter(Mandatory, Position = 0)] [string] $SessionId,
        [Parameter(Mandatory, Position = 1)] [string] $Language,
        [string] $SchemaPath
    )
    [LoraxMod.Cmdlets.SessionCommands]::Start($PSCmdlet, $SessionId, $Language, $SchemaPath)
}

function Invoke-LoraxParse {
    <#
    .SYNOPSIS
    Parses code or files in a session, and returns the root node of each.
    .DESCRIPTION
    A piped string is code. A piped object with the property FilePath, FullName or Path is a file.
    Each failure is added to the session's Errors.
    .PARAMETER SessionId
    The session's name, which is case-sensitive.
    .PARAMETER Code
    The source text.
    .PARAMETER FilePath
    The source file, without wildcards.
    .PARAMETER Recurse
    Fills Children with the named nodes, all the way down.
    .PARAMETER ContinueOnError
    Reports a failure as a warning, not as an error.
    .EXAMPLE
    Get-ChildItem *.js | Invoke-LoraxParse web -Recurse -ContinueOnError
    #>
    [CmdletBinding(DefaultParameterSetName = 'Code')]
    [OutputType([LoraxMod.ExtractedNode])]
    param(
        [Parameter(Mandatory, Position = 0)] [string] $SessionId,
        [Parameter(Mandatory, ValueFromPipeline, ValueFromPipelineByPropertyName, ParameterSetName = 'Code')]
        [Alias('Text')] [AllowEmptyString()] [string] $Code,
        [Parameter(Mandatory, ValueFromPipeline, ValueFromPipelineByPropertyName, ParameterSetName = 'File')]
        [Alias('FullName', 'Path')] [string] $FilePath,
        [switch] $Recurse,
        [switch] $ContinueOnError
    )
    process { [LoraxMod.Cmdlets.SessionCommands]::Parse($PSCmdlet, $SessionId, $Code, $FilePath, $Recurse, $ContinueOnError) }
}

function Stop-LoraxParserSession {
    <#
    .SYNOPSIS
    Ends a parser session.
    .PARAMETER SessionId
    The session's name, which is case-sensitive.
    .PARAMETER ShowStats
    Returns SessionId, Language, FilesProcessed, ErrorCount, Duration and StartTime, and Errors if there were any.
    .EXAMPLE
    Stop-LoraxParserSession web -ShowStats
    #>
    [CmdletBinding()]
    [OutputType([psobject])]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromPipeline, ValueFromPipelineByPropertyName)] [string] $SessionId,
        [switch] $ShowStats
    )
    process {
        $session = [LoraxMod.Cmdlets.SessionCommands]::Stop($PSCmdlet, $SessionId)
        if (-not $session -or -not $ShowStats) { return }
        $stats = [ordered] @{
            SessionId      = $SessionId
            Language       = $session.Language
            FilesProcessed = $session.FilesProcessed
            ErrorCount     = $session.Errors.Count
            Duration       = $session.Duration.ToString('hh\:mm\:ss')
            StartTime      = $session.StartTime
        }
        if ($session.Errors.Count) { $stats.Errors = $session.Errors.ToArray() }
        [pscustomobject] $stats
    }
}
