# Running a script block against a deadline, in a runspace of its own.

# Returns the starting state of a runspace that has the caller's variables, functions and modules, as far
# as Block names them. Running the block itself on another thread would corrupt the caller's session.
# Shared receives the first value of each variable that is named with global: or script:, by that path.
function New-BlockState([scriptblock] $Block, [Management.Automation.SessionState] $Caller, [hashtable] $Shared) {
    $state = [initialsessionstate]::CreateDefault2()
    $findCommand = [scriptblock]::Create('$ExecutionContext.InvokeCommand.GetCommand($args[0], "Function, Filter, Cmdlet")')
    $seen = @{}
    $ownNames = @($state.Variables.Name) + $script:AutomaticVariables
    foreach ($name in $ownNames) { $seen["`$$name"] = $true }
    $pending = [Collections.Generic.Queue[Management.Automation.Language.Ast]]::new()
    $pending.Enqueue($Block.Ast)
    while ($pending.Count) {
        foreach ($node in $pending.Dequeue().FindAll({ $true }, $true)) {
            if ($node -is [Management.Automation.Language.VariableExpressionAst] -and -not $node.VariablePath.IsDriveQualified) {
                $name = $node.VariablePath.UserPath -replace '^(global|script|local):'
                $variable = $Caller.PSVariable.Get($name)
                $isShared = $node.VariablePath.IsGlobal -or $node.VariablePath.IsScript
                if ($isShared -and $name -notin $ownNames) { $Shared[$node.VariablePath.UserPath] = $variable.Value }
                if (-not $variable -or $seen["`$$name"]) { continue }
                $seen["`$$name"] = $true
                $state.Variables.Add([Management.Automation.Runspaces.SessionStateVariableEntry]::new($name, $variable.Value, ''))
            } elseif ($node -is [Management.Automation.Language.CommandAst]) {
                $name = $node.GetCommandName()
                if (-not $name -or $seen[$name]) { continue }
                $seen[$name] = $true
                $command = $Caller.InvokeCommand.InvokeScript($Caller, $findCommand, $name)[0]
                if ($command.ModuleName) {
                    $isAddOn = $command.ModuleName -notlike 'Microsoft.PowerShell.*' -and [IO.File]::Exists($command.Module.Path)
                    if ($isAddOn) { $state.ImportPSModule(@($command.Module.Path)) }
                } elseif ($command.ScriptBlock) {
                    $state.Commands.Add([Management.Automation.Runspaces.SessionStateFunctionEntry]::new($name, $command.Definition))
                    $pending.Enqueue($command.ScriptBlock.Ast)
                }
            }
        }
    }
    $state
}

# Gives the caller the values that the block changed in the variables of Shared.
function Copy-SharedVariable([hashtable] $Shared, [runspace] $Runspace, [Management.Automation.SessionState] $Caller) {
    foreach ($entry in $Shared.GetEnumerator()) {
        $variable = $Runspace.SessionStateProxy.PSVariable.Get(($entry.Key -replace '^\w+:'))
        if ($variable -and -not [object]::Equals($variable.Value, $entry.Value)) { $Caller.PSVariable.Set($entry.Key, $variable.Value) }
    }
}

# Each runspace has its own of these, beyond those that its starting state lists.
$script:AutomaticVariables = -split '_ args input this true false null Error ExecutionContext Host HOME PID PWD Matches
    MyInvocation LASTEXITCODE PSBoundParameters PSCmdlet PSItem PSHOME PSCulture PSUICulture PSEdition PSVersionTable
    ShellId IsCoreCLR IsLinux IsMacOS IsWindows EnabledExperimentalFeatures'

function Invoke-WithTimeout {
    <#
    .SYNOPSIS
    Runs a script block and returns its output, or throws a TimeoutException.
    .DESCRIPTION
    The block runs in a runspace of its own, in the current folder. It can use the variables and functions
    that it names. If it ends in time, you get its $LASTEXITCODE and what it assigned to $global: and $script:
    variables. If it throws, you get an InvalidOperationException. On a timeout you get the output so far.
    A blocking .NET call cannot be stopped, and is left behind.
    .PARAMETER ScriptBlock
    The code.
    .PARAMETER TimeoutSeconds
    How long it may take. Fractions are allowed, and -1 is no limit.
    .PARAMETER ArgumentList
    The values for its parameters or $args.
    .EXAMPLE
    Invoke-WithTimeout { param($branch) git fetch origin $branch } 10 main
    #>
    [CmdletBinding()]
    param(
        [Parameter(Mandatory)] [scriptblock] $ScriptBlock,
        [ValidateRange(-1.0, [double]::MaxValue)] [double] $TimeoutSeconds = 30,
        [object[]] $ArgumentList = @()
    )
    $caller = $PSCmdlet.SessionState
    $shared = @{}
    $shell = [powershell]::Create((New-BlockState $ScriptBlock $caller $shared))
    $session = $shell.Runspace.SessionStateProxy
    $null = $session.Path.SetLocation([WildcardPattern]::Escape($caller.Path.CurrentFileSystemLocation.Path))
    # Splatting needs a variable, and any but an automatic one could hide one of the caller's.
    $null = $shell.AddScript('$_ = $args[1]; & ([scriptblock]::Create($args[0])) @_ *>&1')
    $null = $shell.AddArgument("$ScriptBlock").AddArgument($ArgumentList)
    $records = [Management.Automation.PSDataCollection[psobject]]::new()
    $noInput = [Management.Automation.PSDataCollection[psobject]]::new()
    $noInput.Complete()
    $clock = [Diagnostics.Stopwatch]::StartNew()
    $running = $shell.BeginInvoke($noInput, $records)
    try {
        do { # in short waits, because Ctrl-C cannot interrupt one
            $finished = $running.AsyncWaitHandle.WaitOne(50)
            $records.ReadAll() | Split-Merged $PSCmdlet
        } until ($finished -or ($TimeoutSeconds -ge 0 -and $clock.Elapsed.TotalSeconds -ge $TimeoutSeconds))
        if ($finished -and $null -ne $session.GetVariable('LASTEXITCODE')) { $global:LASTEXITCODE = $session.GetVariable('LASTEXITCODE') }
        if ($finished) { Copy-SharedVariable $shared $shell.Runspace $caller }
        $reason = $shell.InvocationStateInfo.Reason
    } finally {
        if ($running.IsCompleted -or $shell.BeginStop($null, $null).AsyncWaitHandle.WaitOne(1000)) { $shell.Dispose() }
    }
    if (-not $finished) {
        $exception = [TimeoutException]::new("Execution timeout after $TimeoutSeconds seconds. Raise -TimeoutSeconds if it needs longer.")
        $PSCmdlet.ThrowTerminatingError([Management.Automation.ErrorRecord]::new($exception, 'ExecutionTimeout', 'OperationTimeout', $ScriptBlock))
    }
    if ($reason) {
        $exception = [InvalidOperationException]::new($reason.Message, $reason)
        $PSCmdlet.ThrowTerminatingError([Management.Automation.ErrorRecord]::new($exception, 'ScriptBlockFailed', 'InvalidOperation', $ScriptBlock))
    }
}
