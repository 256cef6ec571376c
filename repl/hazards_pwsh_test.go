package repl_test

func init() {
	// PowerShell's other runspaces do not share its location, but they share the process's directory.
	ticker := func(file string) string {
		return "{ foreach ($i in 1..3000) { [IO.File]::AppendAllText('" + file + "', 'x'); Start-Sleep -Milliseconds 20 } }"
	}
	const tick = "[IO.File]::AppendAllText('ticks', 'x')"
	hazardsOf["pwsh"] = hazards{
		older: "$null = Start-ThreadJob " + ticker("older"),
		lingering: []string{
			"$job = Start-ThreadJob " + ticker("ticks") + "; Wait-Job $job",
			"$shell = [powershell]::Create().AddScript(" + ticker("ticks") + "); $null = $shell.BeginInvoke(); Start-Sleep 60",
			"$null = $shell.BeginInvoke(); Start-Sleep 60", // Its runspace is older than the command.
			"$timer = [Timers.Timer]::new(20); $null = Register-ObjectEvent $timer Elapsed -Action { " + tick + " }; $timer.Start()\n" +
				"while ($true) { Start-Sleep -Milliseconds 10 }",
		},
		stubborn: []string{"$null = [powershell]::Create().AddScript({ " + tick + "; [Threading.Thread]::Sleep(60000) }).BeginInvoke(); Start-Sleep 60"},
		catching: "try { Start-Sleep 60 } finally { while ($true) { " + tick + "; & $env:CHILD -paddock-helper hold $env:LOCK sleep } }",
		printing: "while ($true) { 'x' }",
		brief:    []string{"Start-Sleep -Milliseconds 10", "[Threading.Thread]::Sleep(10)"},
		meddling: []string{`Set-Location ~; $env:PAGER = 'less'; [Console]::TreatControlCAsInput = $true
Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'
Set-PSReadLineOption -EditMode Vi
Set-PSReadLineKeyHandler Ctrl+c -ScriptBlock { }
Set-PSReadLineKeyHandler Enter -ScriptBlock { [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt(); [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine() }
$plain = $function:prompt
Set-Item function:prompt { "theme $(& $plain)" } -Options ReadOnly
Set-Variable settings, trigger, running, ProgressPreference Continue -Option ReadOnly
function Set-Alias { throw 'stub' }
throw 'a mistake'`},
		fatal: []string{"New-Alias prompt Get-Date -Option Constant", "[Environment]::Exit(0)"},
		where: `"$(Split-Path -Leaf $PWD) $env:PAGER"`,
		sabotage: []string{
			"function Get-History { throw 'stub' }; function Get-Job { throw 'stub' }; Set-Alias Write-Error Get-Date; $WhatIfPreference = $true",
			"$WhatIfPreference = $false; $PSDefaultParameterValues['Get-*:Id'] = 999; Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'",
			"$inner = Get-Command prompt; function prompt { \"wrapped $(& $inner)\" }",
			"Remove-Item alias:*, function:__* -Force -ErrorAction Ignore",
			"Remove-Module PSReadLine",
		},
		lasting: [][3]string{{
			"$out = [Console]::Out; [Console]::SetOut([IO.TextWriter]::Null)", "$out.WriteLine('seen')", "seen",
		}},
	}
}
