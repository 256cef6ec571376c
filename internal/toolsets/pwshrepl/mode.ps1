# The part of the glue that finds a mode's command and completes its parameters.

# Returns the command that the call names, and completes the parameters for it.
function Get-Mode([hashtable] $Parameters) {
    $command = Get-Command ([WildcardPattern]::Escape($Call.Mode)) -TotalCount 1 -ErrorAction Ignore
    if (-not $command) { return Get-ModeWithArgument $Parameters }
    # A command of a module that is not loaded yet has no parameters to show.
    if ($command.ModuleName -and -not $command.Parameters) {
        Import-Module $command.ModuleName -Global
        $command = Get-Command $command.Name -TotalCount 1
    }
    if (-not $command.Parameters) { return $command }
    # -Script is also short for a parameter such as -ScriptBlock.
    $takesScript = @($command.Parameters.Keys) -like 'Script*' | Sort-Object Length | Select-Object -First 1
    if ($Call.Script -and $takesScript -and -not $Parameters.ContainsKey($takesScript)) { $Parameters[$takesScript] = $Call.Script }
    if ($Call.Name -and $command.Parameters.ContainsKey('Name') -and -not $Parameters.ContainsKey('Name')) { $Parameters['Name'] = $Call.Name }
    foreach ($name in @($Parameters.PSBase.Keys)) {
        if ($command.Parameters[$name].ParameterType -eq [scriptblock]) { $Parameters[$name] = [scriptblock]::Create($Parameters[$name]) }
    }
    $piped = @(foreach ($parameter in $command.Parameters.Values) { if ($parameter.Attributes.ValueFromPipeline -contains $true) { $parameter.Name } })
    $Call.Pipes = $Call.Script -and -not $takesScript -and $piped -and -not ($piped | Where-Object { $Parameters.ContainsKey($_) })
    $missing = Get-MissingParameter $command (@($Parameters.PSBase.Keys) + @(if ($Call.Pipes) { $piped }))
    if ($missing) { return $Host.UI.WriteErrorLine("Error: The mode '$($Call.Mode)' needs more parameters: give $($missing -join ', ') in kwargs.") }
    $command
}

# Returns a block for a mode that is more than a name, such as `Get-StreamData build`.
function Get-ModeWithArgument([hashtable] $Parameters) {
    $statements = [Management.Automation.Language.Parser]::ParseInput($Call.Mode, [ref] $null, [ref] $null).EndBlock.Statements
    if ($statements.Count -ne 1 -or -not $statements[0].PipelineElements.CommandElements -or $Call.Mode -notmatch '\s') {
        return $Host.UI.WriteErrorLine("Error: The mode '$($Call.Mode)' is no function or cmdlet: Get-Command -Module AgentBlocks lists the usual ones.")
    }
    if ($Call.Script -and -not $Parameters.ContainsKey('Script')) { $Parameters['Script'] = [scriptblock]::Create($Call.Script) }
    [scriptblock]::Create("$($Call.Mode) @args")
}

# Returns the mandatory parameters that PowerShell would ask for, which would leave the session waiting.
function Get-MissingParameter([Management.Automation.CommandInfo] $Command, [string[]] $Given) {
    if ($global:PSDefaultParameterValues.Count) { return }
    if ($Command.ResolvedCommand) { $Command = $Command.ResolvedCommand }
    # An unknown name is an error before any question.
    try { $names = foreach ($name in $Given) { $Command.ResolveParameter($name).Name } } catch { return }
    $fewest = $null
    foreach ($set in $Command.ParameterSets) {
        $missing = @(foreach ($parameter in $set.Parameters) { if ($parameter.IsMandatory -and $parameter.Name -notin $names) { $parameter.Name } })
        if ($null -eq $fewest -or $missing.Count -lt $fewest.Count) { $fewest = $missing }
    }
    $fewest
}
