$Pwsh = (Get-Process -Id $PID).Path

# What Paddock writes, in its loosest form.
function Set-Job { $global:DevRunCache = @{ job = @{ Output = "one`r`ntwo`n"; Error = 'bad', 'worse', 'worse' } } }

Case Invoke-DevRun {
    $script = '1..500 | % { "row $_" }; Write-Warning ''it''''s odd''; Write-Error no; Write-Verbose v -Verbose
        $DebugPreference = "Continue"; Write-Debug d; $DebugPreference = "SilentlyContinue"; Write-Host é'
    $summary = Invoke-DevRun $script build
    Same $summary.GetType().Name String
    Same ($summary -split '\r?\n') ('Script: 1..500 | % { "row $_" }; Write-Warning ''it''''s o...||' +
        "Errors:      1  (1 unique)||Top Errors:|   1x: no||Warnings:      1  (1 unique)||Top Warnings:|   1x: it's odd||" +
        "Output:    500 lines||Stored: `$global:DevRunCache['build']|Retrieve: Get-DevRunOutput -Name 'build' -Stream 'Error'|" +
        'build: exit 1; lines: Output 500, Error 1, Warning 1, Verbose 1, Debug 1, Information 1')
    Same (Get-StreamData build Information) 'é'
    Same ((Invoke-DevRun '"c", "b", "B", "", "a"; 1..9' top Output, Progress) -split '\r?\n' -match 'x: |unique') `
        'Outputs:     14  (14 unique)|   2x: b|   1x: 1|   1x: 2|   1x: 3|   1x: 4'

    function Get-Status([string] $Summary) { ($Summary -split '\r?\n')[-1] }
    Same (Get-Status (Invoke-DevRun '"before"; exit 3')) 'run_1: exit 3; lines: Output 1, Error 0, Warning 0'
    Same (Get-Status (Invoke-DevRun '"before"; throw "gave up"; "after"')) 'run_2: exit 1; lines: Output 1, Error 1, Warning 0'
    Same ((Invoke-DevRun 'if (') -match '(?s)Missing.*exit 1') True
    Same (Get-Status (Invoke-DevRun "& '$Pwsh' -NoProfile -Command '[Console]::Error.WriteLine(7)'" native)) `
        'native: exit 0; lines: Output 0, Error 1, Warning 0'

    $null = Invoke-DevRun '$global:Name = "mine"; $kept = 41'
    $null = Invoke-DevRun '$Name; $kept + 1; [pscustomobject] @{ Size = 3 }; Get-Item .; $null; "$([char] 27)[1ma`nb"' later
    Same (Get-StreamData later) "mine|42|Size|----|   3|$PWD|a`nb"
}

Case 'Invoke-DevRun keeps the output of an interrupted script' {
    $shell = [powershell]::Create()
    $started = [Threading.ManualResetEventSlim]::new()
    $null = $shell.AddScript('$global:started = $args[0]; Invoke-DevRun ''"so far"; $started.Set(); Start-Sleep 60'' cut').AddArgument($started).BeginInvoke()
    Same $started.Wait(60000) True
    $shell.Stop()
    $shell.Commands.Clear()
    Same $shell.AddScript('Get-StreamData cut').Invoke() 'so far'
    $shell.Dispose()
}

Case Invoke-WithTimeout {
    Same (Invoke-WithTimeout { param([int] $a, [string] $b) $a + 1; $b; "$PWD" } 60 1, "it's") "2|it's|$PWD"
    Same (Invoke-WithTimeout { $args.Count }) 0
    Same (Invoke-WithTimeout { $args.Count; $args[0] } -ArgumentList 'one') '1|one'
    Same (Invoke-WithTimeout { Write-Warning w; Write-Error e } *>&1 | ForEach-Object { $_.GetType().Name }) 'WarningRecord|ErrorRecord'
    Same (Invoke-WithTimeout { 1 } -TimeoutSeconds -1) 1

    function Get-Failure([scriptblock] $Action) {
        try { & $Action } catch { $_.Exception.GetType().Name; $_.FullyQualifiedErrorId; "$_".Split('.')[0] }
    }
    Same (Get-Failure { Invoke-WithTimeout { throw 'gave up' } }) 'InvalidOperationException|ScriptBlockFailed,Invoke-WithTimeout|gave up'
    Same (Get-Failure { Invoke-WithTimeout { Start-Sleep 600 } 0 }) `
        'TimeoutException|ExecutionTimeout,Invoke-WithTimeout|Execution timeout after 0 seconds'
}

Case 'Invoke-WithTimeout sees what the caller has' {
    $heat, $block = 900, 'kiln'
    function Get-Heat([int] $More) { $heat + $More }
    Same (Invoke-WithTimeout { $block; Get-Heat 50; 1, 2 | ForEach-Object { $_ }; $heat = 0 } 600) 'kiln|950|1|2'
    Same $heat 900
    $program = { & $Pwsh -NoProfile -Command '[Console]::Error.WriteLine(7); exit 3' }
    Same (Trace-Stream { Invoke-WithTimeout $program 600 -ErrorAction Stop; $LASTEXITCODE }) 'Error: 7|3'
}

foreach ($getter in 'Get-StreamData', 'Get-CachedStreamData', 'Get-DevRunOutput', 'Get-BackgroundData') {
    Case $getter {
        Set-Job
        Same (& $getter job) 'one|two'
        Same (& $getter job Error) 'bad|worse|worse'
        Same @(& $getter job Debug).Count 0
        if ($getter -like '*StreamData') { Same (& $getter job Output -Force) 'one|two' }
        Fails { & $getter jbo -ErrorAction Stop } "'jbo'. Cached: job"
        if ($getter -ne 'Get-DevRunOutput') { Same (Trace-Stream { & $getter jbo; 'after' })[-1] after }
    }
}

Case 'Get-DevRunOutput returns the whole entry' {
    $null = Invoke-DevRun 7 run
    $entry = Get-DevRunOutput run All
    Same ($entry.Script, $entry.Output[0], $entry.Progress.Count, @(Get-DevRunOutput run Progress).Count) '7|7|0|0'
}

Case 'A variable NAME_streams supplies a run' {
    $env:abjob_streams = '{"Output": ["old"], "Error": []}'
    Same (Get-StreamData abjob) old
    $env:abjob_streams = '{"Output": ["new"]}'
    Same ((Get-StreamData abjob), (Get-CachedStreamData abjob Output -Force)) 'old|new'
    $env:abjob_streams = '{'
    Fails { Get-StreamData abjob -Force } 'abjob_streams does not hold JSON'
    Same (Get-StreamData abjob) new
}

Case Show-StreamSummary {
    Set-Job
    Same (Trace-Stream { Show-StreamSummary job -TopCount 1 }) `
        'Information: job: lines: Output 2, Error 3, Warning 0|Information: Errors: 3 (2 unique)|Information: Top Errors:|2x: worse'
    $global:DevRunCache.job.Output = 'x' * 9000
    Same (Show-StreamSummary job Output).Trim() "1x: $('x' * 397)..."
}

Case Get-DevRunCacheList {
    Same (Trace-Stream { Get-DevRunCacheList }) 'Information: No cached executions'
    Set-Job
    $global:DevRunCache.job.Timestamp = [datetime] '2000-01-01'
    $null = Invoke-DevRun 1 keys
    Same (Get-DevRunCacheList | ForEach-Object { "$($_.Name) $($_.Output) $($_.Error) $($_.ExitCode)" }) 'keys 1 0 0|job 2 3 '
    Same (Format-Shown (Get-DevRunCacheList))[0, 3] 'Name Timestamp OutputLines ErrorCount WarningCount|job TIME 2 3 0'
}

Case Get-DevRunCacheStats {
    Set-Job
    Add-DevScript build 1
    $stats = Get-DevRunCacheStats
    Same ($stats.Entries, $stats.Lines, $stats.Characters) '1|5|19'
    Same (Format-Shown $stats)[2..9] 'Cached Streams: 1|Script Registry: 1|Lines: 5|Characters: 19|Cached Scripts:|job|Registered Scripts:|build (TIME)'
}

Case Clear-DevRunCache {
    Set-Job
    $null = Invoke-DevRun 1 other
    Fails { Clear-DevRunCache '' } 'null or empty'
    Same ((Trace-Stream { Clear-DevRunCache nope }) -like 'Warning: *Cached: job, other*') True
    Same (Trace-Stream { Clear-DevRunCache job }) "Information: Cleared cache for 'job'"
    Same $global:DevRunCache.Keys other
    Clear-DevRunCache
    Same $global:DevRunCache.Count 0
}

Case 'Invoke-WithTimeout hands back global and script variables' {
    $global:AbCount, $global:AbKept, $script:AbList, $local = 1, 'global', $null, 'mine'
    $AbKept = 'hides the global one'
    Invoke-WithTimeout { $global:AbCount++; $script:AbList = 1, 2; $global:AbNew = 'new'; $local = $global:AbKept } 600
    Same ($global:AbCount, $script:AbList.Count, $global:AbNew, $global:AbKept, $local) '2|2|new|global|mine'
}

Case 'A long run is summarised by its earliest lines' {
    $null = Invoke-DevRun '"z", "y", "x" + 1..20 + "y"' long
    Same (Show-StreamSummary long Output 3).Trim() '2x: y|1x: z|1x: x'
}
