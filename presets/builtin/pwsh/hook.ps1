# Paddock's hook for PowerShell 5.1 and later. docs/presets.md explains the marks.
#
# It runs after the profile, in a module of its own that keeps its names private.
# The host takes the code for a typed line, so values and errors look as they
# always do.
Microsoft.PowerShell.Core\Set-StrictMode -Off

# The user's global preferences would apply here too. For the same reason, cmdlets are named
# with their modules: a function or an alias may have taken the bare name.
$ErrorActionPreference, $WhatIfPreference, $ConfirmPreference, $PSDefaultParameterValues = 'Continue', $false, 'None', @{}

$settings = @{}
foreach ($name in @([Environment]::GetEnvironmentVariables().Keys) -like 'PADDOCK_HOOK_*') {
    $settings[$name.Substring('PADDOCK_HOOK_'.Length)] = [Environment]::GetEnvironmentVariable($name)
    [Environment]::SetEnvironmentVariable($name, [NullString]::Value)
}

$trigger = '#pdk'
# The preset's cancel code. The host never sees it, so it leaves no trace.
$cancel = '#pdk-cancel'
$running = $false
$reading = $false
$prompting = $false
$announced = $false
# The status of a command that the hook has dealt with itself.
$verdict = $null
$firstPrompt = $function:global:prompt
$noEditor = { }
# The state of the latest Out-Default that has shown an object. It is $null until wide.ps1 is read.
$shown = $null

$onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
if ($onWindows) {
    # A mark holds a path, which the console's code page may be unable to spell.
    [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
    # Windows PowerShell's default makes question marks of text that is piped to a program.
    if ($global:OutputEncoding -is [Text.ASCIIEncoding]) { $global:OutputEncoding = [Text.UTF8Encoding]::new($false) }
    # Windows PowerShell's default forbids every module. This is PowerShell 7's default.
    if ($PSVersionTable.PSVersion.Major -lt 6 -and (Microsoft.PowerShell.Security\Get-ExecutionPolicy) -eq 'Restricted') {
        $env:PSExecutionPolicyPreference = 'RemoteSigned'
    }
}
$terminal = [IO.StreamWriter]::new([Console]::OpenStandardOutput(), [Text.UTF8Encoding]::new($false), 8192)
$terminal.AutoFlush = $true

# Calling a cmdlet by its name would import its whole module, which is slow.
function Get-Cmdlet([string] $Module, [string] $Name) {
    $library = [Reflection.Assembly]::Load([psobject].Assembly.FullName.Replace('System.Management.Automation', "Microsoft.PowerShell.Commands.$Module"))
    [Management.Automation.CmdletInfo]::new($Name, $library.GetType("Microsoft.PowerShell.Commands.$($Name.Replace('-', ''))Command"))
}
$getRunspace = Get-Cmdlet Utility Get-Runspace

function Write-Mark([string] $Message) { $terminal.Write($settings.OPEN + ($Message -replace '\p{Cc}', ' ') + $settings.CLOSE) }

function Write-TypedText([string] $Text) {
    $escaped = $Text.Replace('%', '%25').Replace("`n", '%0A').Replace("`t", '%09')
    # A piece must not end between the two halves of a character.
    foreach ($piece in [regex]::Matches($escaped, '(?s).{1,999}[\uDC00-\uDFFF]?')) { Write-Mark "I;$($piece.Value)" }
}

# The debugger and $Host.EnterNestedPrompt() prompt from within a command.
function Test-Nested { $global:NestedPromptLevel -gt 0 -or $Host.Runspace.Debugger.InBreakpoint }

function Start-Command([string] $Mark) {
    $script:running, $script:verdict = $true, $null
    # A program's exit replaces this wrapped number by a bare one, even an equal one.
    if ($null -ne $global:LASTEXITCODE) { $global:LASTEXITCODE = [psobject] $global:LASTEXITCODE }
    Write-Mark $Mark
}

function Get-Status([bool] $Succeeded) {
    if ($null -ne $verdict) { return $verdict }
    # After Ctrl-C, $? is that of the last statement that finished.
    $last = Microsoft.PowerShell.Core\Get-History -Count 1
    if ($last.Id -ne $script:lastId) {
        $script:lastId = $last.Id
        if ($last.ExecutionStatus -in 'Stopped', 'Failed') { return 1 }
    }
    if ($Succeeded) { return 0 }
    if ($global:LASTEXITCODE -and $global:LASTEXITCODE -isnot [psobject]) { return $global:LASTEXITCODE }
    1
}

# Marks the end of the command and the start of the prompt, once each.
function Complete-Command([bool] $Succeeded) {
    if ($running) {
        if ($shown) { Write-HeldRow }
        if (${function:global:Out-Default} -eq $outDefault) { $ExecutionContext.InvokeProvider.Item.Remove('function:Out-Default', $false) }
        Write-Mark "E;$(Get-Status $Succeeded);$($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)"
        $script:running = $false
    }
    if (-not $announced) { Write-Mark 'A' }
    $script:announced = $true
}

function Read-File([string] $Name) {
    # Paddock keeps the code's file open for writing, which ReadAllText does not allow on Windows.
    $reader = [IO.StreamReader]::new([IO.File]::Open("$($settings.DIR)/$Name", 'Open', 'Read', 'ReadWrite'))
    try { $reader.ReadToEnd().TrimEnd("`n") } finally { $reader.Dispose() }
}

# What goes on in the background before a command is not that command's to cancel.
function Get-BackgroundWork {
    @{
        Subscribers = @($ExecutionContext.Events.Subscribers)
        Jobs = @(Microsoft.PowerShell.Core\Get-Job)
        BusyRunspaces = @(foreach ($runspace in & $getRunspace) {
                if ($runspace.RunspaceAvailability -ne 'Available' -or $runspace -eq $Host.Runspace) { $runspace }
            })
    }
}

# Returns the line for the host to run.
function Read-Code {
    $code = Read-File 'code.ps1'
    if ($code -ceq $cancel) {
        $script:verdict = 1
        $over = & { $ErrorActionPreference = 'Stop'; try { & ([scriptblock]::Create((Read-File 'cancel.ps1'))) $earlierWork } catch { $false } }
        if ($over) { $script:verdict = 0 }
        return ''
    }
    $script:earlierWork = Get-BackgroundWork
    # Given incomplete code, the host would ask for the rest.
    $problems = $null
    $null = [Management.Automation.Language.Parser]::ParseInput($code, [ref] $null, [ref] $problems)
    if (-not $problems) {
        if (-not ${function:global:Out-Default}) { ${function:global:Out-Default} = $outDefault }
        return $code
    }
    $script:verdict = 1
    $Host.UI.WriteErrorLine('ParserError: ' + [Management.Automation.ParseException]::new($problems).Message)
    ''
}

function Read-Line([bool] $Succeeded) {
    $editor = $function:global:PSConsoleHostReadLine
    if (-not $editor -or $editor -eq $noEditor -or -not ('Microsoft.PowerShell.PSConsoleReadLine' -as [type])) {
        return $Host.UI.ReadLine()
    }
    if (-not $Succeeded) { Microsoft.PowerShell.Utility\Write-Error 'sets $?' -ErrorAction Ignore }
    & $editor
}

# On Windows, only UTF-16 makes .NET read characters rather than bytes in the console's input
# page. UTF-8 would not do: older consoles then turn all but ASCII into NUL.
function Read-Answer {
    if (-not $onWindows) { return [Console]::ReadLine() }
    $usual = [Console]::InputEncoding
    try {
        [Console]::InputEncoding = [Text.Encoding]::Unicode
        [Console]::ReadLine()
    } finally {
        [Console]::InputEncoding = $usual # Windows PowerShell also writes to programs in it.
    }
}

# An error or Ctrl-C skips the end of Out-Default, which may be holding rows to size their columns.
function Write-HeldRow { if ($shown.Table.Rows.Count) { $Host.UI.WriteLine((Read-TableText $shown.Table)) } }

# The host sends a command's output to whatever has the name Out-Default. This has it during an
# eval, unless the user's own function does. A typed command is laid out for the terminal.
# Its blocks run amid the user's code, so each leaves $? as it found it.
$outDefault = {
    # .ForwardHelpTargetName Microsoft.PowerShell.Core\Out-Default
    # .ForwardHelpCategory Cmdlet
    [Diagnostics.DebuggerHidden()]
    param([Parameter(ValueFromPipeline)] [psobject] $InputObject, [switch] $Transcript)
    begin {
        $succeeded = $?
        if ($shown) { Write-HeldRow }
        $sink = { Microsoft.PowerShell.Core\Out-Default -Transcript:$Transcript }.GetSteppablePipeline()
        $sink.Begin($true)
        $output = $null
        if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error 'sets $?' -ErrorAction Ignore }
    }
    process {
        $succeeded = $?
        $isPlain = $InputObject -is [string] -or $InputObject -is [int] -or $InputObject -is [bool] -or $InputObject -is [Management.Automation.ErrorRecord]
        if ($isPlain -and -not $output) {
            $sink.Process($InputObject)
        } elseif ($null -ne $InputObject) {
            if (-not $shown) { & ([scriptblock]::Create((Read-File 'wide.ps1'))) }
            if (-not $output) {
                $output = $script:shown = @{ Sink = $sink }
                # A step of a pipeline costs far less than a call of a function for each row.
                $layout = { ConvertTo-Packet | Write-Packet $output }.GetSteppablePipeline()
                $layout.Begin($true)
            }
            $layout.Process($InputObject)
        }
        if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error 'sets $?' -ErrorAction Ignore }
    }
    end {
        $succeeded = $?
        if ($output) { $layout.End() }
        $sink.End()
        if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error 'sets $?' -ErrorAction Ignore }
    }
}

$showPrompt = {
    $succeeded = $?
    # A theme that wraps the command named prompt calls this again.
    if ($prompting) { return & $firstPrompt }
    # PSReadLine also calls this, to draw the prompt again. Ctrl-C cannot stop a finally block.
    try { } finally { if (-not $reading -and -not (Test-Nested)) { Complete-Command $succeeded } }
    # Without the function, the host ignores the alias.
    if (-not $function:global:PSConsoleHostReadLine) { $function:global:PSConsoleHostReadLine = $noEditor }
    $prompt = $function:global:prompt
    if (-not $prompt) { return 'PS> ' }
    try {
        $script:prompting = $true
        if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error 'sets $?' -ErrorAction Ignore }
        & $prompt
    } finally {
        $script:prompting = $false
    }
}

$readCommand = {
    $succeeded = $?
    if (Test-Nested) { return Read-Line $succeeded }
    Complete-Command $succeeded # Ctrl-C may have stopped the prompt before it began.
    Write-Mark 'P'
    $script:reading, $script:announced = $true, $false
    try { $line = Read-Line $succeeded } finally { $script:reading = $false }
    if ($line -ceq $trigger) {
        Start-Command 'T'
        return Read-Code
    }
    if ("$line".Trim()) {
        Write-TypedText $line
        Start-Command 'S'
    }
    $line
}

# The host's own reader repaints the line at every key, which would garble the log,
# and nothing in the terminal's modes tells a password from a name.
$readHost = {
    # .ForwardHelpTargetName Microsoft.PowerShell.Utility\Read-Host
    # .ForwardHelpCategory Cmdlet
    [CmdletBinding()]
    param([Parameter(Position = 0, ValueFromRemainingArguments)] [object] $Prompt, [switch] $AsSecureString, [switch] $MaskInput)
    try {
        if ($AsSecureString -or $MaskInput) {
            Write-Mark 'Q;hidden'
            return Microsoft.PowerShell.Utility\Read-Host @PSBoundParameters
        }
        Write-Mark 'Q;yes'
        if ($null -ne $Prompt) { $Host.UI.Write("${Prompt}: ") }
        Read-Answer
    } finally {
        Write-Mark 'Q'
    }
}

$showInfo = {
    $known = @($firstVariables.Name) + 'LASTEXITCODE', 'Matches', '_', 'PSItem', 'foreach', 'switch'
    $variables = foreach ($variable in Microsoft.PowerShell.Utility\Get-Variable -Scope Global) {
        if ($variable.Name -in $known) { continue }
        if ($null -eq $variable.Value) { $variable.Name } else { "$($variable.Name) ($($variable.Value.GetType().Name))" }
    }
    "version: $($PSVersionTable.PSVersion)"
    "environment: $(@($env:VIRTUAL_ENV, $env:CONDA_PREFIX, 'none').Where({ $_ })[0])"
    "variables: $($variables -join ', ')"
    "modules: $((Microsoft.PowerShell.Core\Get-Module).Name -join ', ')"
    "pid: $PID"
}

try {
    . ([scriptblock]::Create((Read-File 'install.ps1')))
    Write-Mark "H;$PID"
} catch {
    Write-Mark "X;$($_.Exception.Message)"
}
