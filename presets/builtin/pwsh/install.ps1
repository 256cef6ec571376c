# Puts the hook in place, and undoes what a profile has done that it cannot live with.
# It runs in the hook's scope, and throws if the profile has locked what the hook needs.

$newItem = Get-Cmdlet Management New-Item
$newAlias = Get-Cmdlet Utility New-Alias

function Set-Hook([string] $Name, [scriptblock] $Body, [string] $Alias) {
    $null = & $newItem "function:global:$Name" -Value $Body -Options Constant -ErrorAction Stop
    if (-not $Alias) { return }
    if ($ExecutionContext.InvokeProvider.Item.Exists("alias:$Alias")) {
        Microsoft.PowerShell.Management\Remove-Item "alias:$Alias" -Force -ErrorAction Stop
    }
    & $newAlias $Alias $Name -Scope Global -Option Constant -ErrorAction Stop
}

# An alias outranks a function, so these last when code defines a prompt of its own.
Set-Hook __pdk_prompt $showPrompt -Alias prompt
Set-Hook __pdk_read $readCommand -Alias PSConsoleHostReadLine
Set-Hook __pdk_info $showInfo
${function:global:Read-Host} = $readHost

if ('Microsoft.PowerShell.PSConsoleReadLine' -as [type]) {
    $keepLine = (PSReadLine\Get-PSReadLineOption).AddToHistoryHandler
    # What is typed here may be a secret, so nothing is saved.
    PSReadLine\Set-PSReadLineOption -HistorySaveStyle SaveNothing -AddToHistoryHandler {
        param([string] $Line)
        if ($Line -ceq $trigger) { $false } elseif ($keepLine) { $keepLine.Invoke($Line) } else { $true }
    }
    # Paddock drops a half-typed line with this key.
    PSReadLine\Set-PSReadLineKeyHandler -Chord Ctrl+c -Function CopyOrCancelLine
}
[Console]::TreatControlCAsInput = $false

# A progress bar saves and repaints the rows under it, which would repeat them in the log.
& (Get-Cmdlet Utility Set-Variable) ProgressPreference SilentlyContinue -Scope Global -Force -ErrorAction Stop

if ($settings.CWD) {
    if ($ExecutionContext.SessionState.Path.CurrentLocation.Path -cne $settings.CWD) { Microsoft.PowerShell.Management\Set-Location -LiteralPath $settings.CWD }
    [Environment]::CurrentDirectory = $settings.CWD
}
foreach ($name in @($settings.Keys) -like 'KEEP_*') {
    [Environment]::SetEnvironmentVariable($name.Substring('KEEP_'.Length), $settings[$name])
}

$separator = [IO.Path]::PathSeparator
# An environment that the call asked for outranks the one that the profile sets up.
if ($settings.PATH -and -not $env:PATH.StartsWith($settings.PATH + $separator)) { $env:PATH = $settings.PATH + $separator + $env:PATH }
if ($settings.MODULES) { $env:PSModulePath += $separator + $settings.MODULES }
$moduleNames = if ($env:PWSH_MCP_MODULES) { @($env:PWSH_MCP_MODULES.Split(';').Trim()) -ne '' }
foreach ($name in $moduleNames) {
    try {
        Microsoft.PowerShell.Core\Import-Module $name -Global -DisableNameChecking -ErrorAction Stop
    } catch {
        $Host.UI.WriteWarningLine("cannot import $name, from PWSH_MCP_MODULES: $_")
    }
}

$firstVariables = & (Get-Cmdlet Utility Get-Variable) -Scope Global
