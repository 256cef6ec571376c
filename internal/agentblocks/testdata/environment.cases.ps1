Case Export-Environment {
    $value = "it's `$(1) `` $([char] 0x2019)$([char] 0x201d); `"x`"`nend"
    $env:ABX_A, $env:ABX_SECRET = $value, ('s' * 70)
    [Environment]::SetEnvironmentVariable('ABX_(86)', 'odd')
    Same (Trace-Stream { Export-Environment -Include 'ABX_[S]ECRET' }) "Information: Environment Variables (1)|Information: ABX_SECRET = $('s' * 57)..."
    Same (Export-Environment -Include ABX_* -Exclude *SECRET, '*(*' -Format Console | Write-Output) "ABX_A=$value"
    Same (Export-Environment -Include ABX_A | ConvertFrom-Json).ABX_A $value
    $assigned = Export-Environment -Include ABX_A
    Export-Environment -Include ABX_A > redirected.json
    foreach ($json in $assigned, (Export-Environment -Include ABX_A), (Get-Content redirected.json -Raw)) {
        Same (ConvertFrom-Json $json).ABX_A $value
    }

    Same (Export-Environment all.json ABX_*).Name all.json
    $saved = Get-Content all.json -Raw | ConvertFrom-Json
    Same ($saved.VariableCount, $saved.Variables.ABX_A, $saved.User) "3|$value|$([Environment]::UserName)"

    $null = Export-Environment env.ps1 ABX_*
    $env:ABX_A = ${env:ABX_(86)} = 'changed'
    ./env.ps1
    Same ($env:ABX_A, ${env:ABX_(86)}) "$value|odd"
    if ($env:OS -ne 'Windows_NT') { Same (Get-Item env.ps1).UnixMode '-rw-------' }
}

Case Set-EnvironmentTee {
    Same (1..3 | Set-EnvironmentTee AB_TEE | Select-Object -First 1) 1
    Same ($env:AB_TEE -split '\r?\n') '1|2|3|'
    Same (Trace-Stream { Set-EnvironmentTee AB_TEE -InputObject 1, 2 -Verbose }) 'Verbose: Tee: 1|Verbose: Tee: 2|Verbose: Stored 2 items to $env:AB_TEE|1|2'
    Same ('x' * 200000 | Set-EnvironmentTee AB_TEE 3>&1 | ForEach-Object { $_.GetType().Name }) 'WarningRecord|String'
    Same ((Test-Path env:AB_TEE), (Get-BrickStore Results -Detailed).Value.Length) 'False|200000'
    Fails { 1 | Set-EnvironmentTee 'a=b' } 'cannot name'
}
