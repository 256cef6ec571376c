# The part of the glue that turns a call's script or mode into something to run.

function Test-InputUse([Management.Automation.Language.Ast] $Tree) {
    [bool] $Tree.Find({ $args[0] -is [Management.Automation.Language.VariableExpressionAst] -and $args[0].VariablePath.UserPath -eq 'input' }, $false)
}

# Returns the script with a last statement that saves $?. Once a block has returned, that no longer tells how it went.
function Add-StatusNote([string] $Script, [Management.Automation.Language.ScriptBlockAst] $Tree) {
    $note = "`n`n[AppDomain]::CurrentDomain.SetData('Paddock.Succeeded', `$?)`n"
    if (-not $Tree.EndBlock) { return "$Script`nend {$note}" }
    if (-not $Tree.EndBlock.Unnamed) { return $Script.Insert($Tree.EndBlock.Extent.EndOffset - 1, $note) }
    $returns = $Tree.Find({ $args[0] -is [Management.Automation.Language.ReturnStatementAst] }, $false)
    if (-not $returns -or (Test-InputUse $Tree)) { return $Script + $note }
    # `return` would skip the note, but it leaves only a begin block. That has no $input.
    $start = 0
    foreach ($header in @($Tree.UsingStatements) + $Tree.ParamBlock) { if ($header) { $start = $header.Extent.EndOffset } }
    $Script.Insert($start, ';begin {') + "`n`n} end {$note}"
}

# Returns something to dot-source, or nothing after a syntax error.
function Get-Runnable([string] $Script) {
    $problems = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($Script, [ref] $null, [ref] $problems)
    if ($problems) {
        $Host.UI.WriteErrorLine('Error: ParserError: ' + [Management.Automation.ParseException]::new($problems).Message)
        return
    }
    $Script = Add-StatusNote $Script $tree
    if ($Call.Background -or -not $tree.Find({ $args[0] -is [Management.Automation.Language.ExitStatementAst] }, $true)) {
        return [scriptblock]::Create($Script)
    }
    # Only in a file does `exit` end the script and not the session.
    $reserved = [IO.Path]::GetTempFileName() # readable by its owner alone
    [IO.File]::Move($reserved, "$reserved.ps1")
    [IO.File]::WriteAllText("$reserved.ps1", $Script, [Text.UTF8Encoding]::new($true))
    $file = $ExecutionContext.InvokeCommand.GetCommand("$reserved.ps1", 'ExternalScript')
    $null = $file.ScriptBlock # it keeps what it has read
    [IO.File]::Delete("$reserved.ps1")
    $file
}

# Returns the call's Block, which is to be dot-sourced in its Session with its Arguments, or nothing after an error.
# Source, if there is one, makes the script's pipeline input.
function Get-Invocation([scriptblock] $Source) {
    $parameters = if ($Call.Mode) { @{} + $Call.Parameters } else { @{} }
    $runnable = if ($Call.Mode) { Get-Mode $parameters } else { Get-Runnable $Call.Script }
    $feed = if ($Call.Pipes) { Get-Runnable $Call.Script } else { $Source }
    if (-not $runnable -or ($Call.Pipes -and -not $feed)) { return }
    $session = [psmoduleinfo]::new($false)
    $session.SessionState = $Caller
    $code = $(if ($feed) { '. $args[2] | ' }) + '. $args[0]'
    # Splatting needs a variable, and any but an automatic one would stay in the session.
    if ($Call.Mode) { $code = '$_ = $args[1]; ' + $code + ' @_; [AppDomain]::CurrentDomain.SetData(''Paddock.Succeeded'', $?)' }
    [AppDomain]::CurrentDomain.SetData('Paddock.Succeeded', $null) # It stays so if the script skips its note.
    @{ Session = $session; Block = [scriptblock]::Create($code); Arguments = $runnable, $parameters, $feed; Name = $parameters['Name'] }
}
