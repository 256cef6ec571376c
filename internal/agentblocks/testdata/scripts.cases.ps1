Case Add-DevScript {
    Same (Trace-Stream { Add-DevScript test 'old' }) "Information: Registered script 'test'"
    Same (Get-DevScripts).ExitCode 0
    Add-DevScript test 'New-Item ran' 2 build, lint
    $row = $global:DevRunScripts['test']
    Same ($row['Script'], $row.ExitCode, $row.Dependencies[1], @(Format-Shown $row.Timestamp)[0], (Test-Path ran)) 'New-Item ran|2|lint|TIME|False'
    Same (Get-BrickStore Scripts -Detailed).Value 'New-Item ran'
}

Case Update-DevScriptMetadata {
    Add-DevScript test 1 2 build
    $global:DevRunScripts.test.Timestamp = '2000-01-02 03:04:05'
    Update-DevScriptMetadata test -ExitCode 0
    Same (Get-DevScripts | ForEach-Object { $_.ExitCode; $_.Dependencies; $_.Timestamp }) '0|build|2000-01-02 03:04:05'
    Update-DevScriptMetadata test -Dependencies lint -UpdateTimestamp
    Same (Get-DevScripts | ForEach-Object { $_.ExitCode; $_.Dependencies; $_.Time.Year -gt 2000 }) '0|lint|True'
    Same ((Trace-Stream { Update-DevScriptMetadata nope; 'after' }) -replace ' not found.*') "Error: Script 'nope'|after"
}

Case Get-DevScripts {
    Same (Trace-Stream { Get-DevScripts }) 'Information: No scripts registered'
    'test[1]', 'test', 'build' | ForEach-Object { Add-DevScript $_ 1 -Dependencies a, b }
    Same (Get-DevScripts te*).Name 'test|test[1]'
    Same (Get-DevScripts 'test[1]').Name 'test[1]'
    Same (Get-DevScripts build).DependencyNames 'a|b'
    Same (Format-Shown (Get-DevScripts))[0, 2] 'Name Timestamp ExitCode Dependencies|build TIME 0 a, b'
    Same (Format-Shown (Get-DevScripts build -Detailed)) 'Name: build|Script: 1|Timestamp: TIME|ExitCode: 0|Dependencies: a, b'
    Same ((Trace-Stream { Get-DevScripts nope }) -like 'Warning: *not found*') True
}

Case Remove-DevScript {
    'a', 'b' | ForEach-Object { Add-DevScript $_ 1 }
    Remove-DevScript a
    Same (Get-DevScripts).Name b
    Same ((Trace-Stream { Remove-DevScript a }) -like 'Warning: *Registered: b*') True
}

Case Invoke-DevScript {
    Add-DevScript build '6 * 7; Write-Warning w; exit 4'
    Same (Trace-Stream { Invoke-DevScript build }) 'Information: 42|Warning: w'
    Same ($LASTEXITCODE, (Get-DevScripts).ExitCode) '4|0'
    Same (Invoke-DevScript build -PassThru 3>$null).GetType().Name Int32
    $result = Invoke-DevScript build -AsResult -UpdateMetadata
    Same "$($result.Success) $($result.Output) $((Get-DevScripts).ExitCode)" 'False 42 w 4'
    $global:DevRunScripts['direct'] = @{ Script = '7' }
    Same (Invoke-DevScript direct -PassThru) 7
}

Case Invoke-DevScriptChain {
    Add-DevScript a '"fine"'
    Add-DevScript b 'exit 2'
    Add-DevScript c 'Write-Error no; New-Item ran'
    $results = Invoke-DevScriptChain a, b, a -WarningVariable stopped 3>$null
    Same (Format-Shown $results)[0, 2, 3] 'Script Status ExitCode|a Success 0|b Failed 2'
    Same ($results | ForEach-Object { $_.Name; $_.Success; $_.Output }) 'a|True|fine|b|False'
    Same $stopped "Script 'b' failed with exit code 2. Stopping chain."
    Same (Invoke-DevScriptChain c, nope, a -ContinueOnError -UpdateMetadata 2>$null 3>$null).Status 'Failed|Failed|Success'
    Same ((Test-Path ran), $ErrorActionPreference, (Get-DevScripts c).ExitCode) 'False|Continue|1'
}
