Case 'Every command has help' {
    foreach ($command in Get-Command -Module AgentBlocks) {
        $help = Get-Help $command.Name
        if ($help.Synopsis -notmatch '\.$' -or "$($help.examples.example.code)" -notmatch $command.Name) { throw "$command lacks help" }
        foreach ($name in $command.Parameters.Keys | Where-Object { $_ -notin [Management.Automation.Cmdlet]::CommonParameters }) {
            if (-not ($help.parameters.parameter | Where-Object name -EQ $name).description) { throw "$command lacks help for $name" }
        }
    }
}

Case 'Every pattern reads its fixtures alike in .NET' {
    $cases = Get-Content "$Fixtures/cases.json" -Raw -Encoding UTF8 | ConvertFrom-Json
    Same (Get-Patterns).Name ($cases.pattern -join '|')
    foreach ($case in $cases) {
        foreach ($hit in $case.hits) {
            $found = Test-Pattern $case.pattern ([IO.File]::ReadAllLines("$Fixtures/$($hit.log)")[$hit.line - 1]) -ShowMatches
            foreach ($group in $hit.groups.PSObject.Properties) { Same $found.($group.Name) $group.Value }
        }
        Same "$($case.pattern) $(Test-Pattern $case.pattern $case.misses)" "$($case.pattern) False"
    }
    foreach ($entry in Get-Content "$Fixtures/../patterns.json" -Raw -Encoding UTF8 | ConvertFrom-Json) {
        foreach ($hint in $entry.PSObject.Properties | Where-Object Name -In detail, ignore, consequence, until, explain) { $null = [regex] $hint.Value }
    }
}

Case Get-Patterns {
    Same (Get-Patterns GCC-*).Name 'GCC-Error|GCC-Warning'
    Same (Get-Patterns -Category format).Name 'Black|Prettier'
    Same (Get-Patterns Mypy).PSObject.Properties.Name 'Name|Pattern|Description|Category'
}

Case Set-Pattern {
    Set-Pattern Mypy 'a(?<n>\d)' 'Mine' own
    Same (Get-Patterns mypy) '@{Name=Mypy; Pattern=a(?<n>\d); Description=Mine; Category=own}'
    Fails { Set-Pattern Mypy '(' } 'Not a regular expression'
    Same (Get-Patterns Mypy).Description Mine
}

Case Test-Pattern {
    Same ((Test-Pattern Go-Error "ok`na.go:1:2: no"), (Test-Pattern Go-Error '')) 'True|False'
    Same (Test-Pattern Go-Error 'a.go:1:2: no' -ShowMatches) '@{file=a.go; line=1; col=2; message=no}'
    Fails { Test-Pattern Nope x } 'Get-Patterns lists them'
}

Case Register-OutputPattern {
    Same (Register-OutputPattern cc '"a.c:1:2: error: x"; "done"' build).Pattern (Get-Patterns GCC-Error).Pattern
    $null = Register-OutputPattern sent '"sent (a+) to ann in 12 ms"; "sent (a+) to bob in 7 ms"; "bye"'
    Same (Test-Pattern sent 'sent (a+) to eve in 300 ms' -ShowMatches) '@{field1=eve; field2=300}'
    Fails { Register-OutputPattern none '"hello"' } 'no regular form'

    function global:Read-Host { $global:Answer }
    try {
        $global:Answer = 'x'
        Fails { Register-OutputPattern asked '"a.c:1:2: error: x"' -Interactive 6>$null } 'Nothing was stored'
        $global:Answer = '2'
        Same (Register-OutputPattern asked '"a.c:1:2: error: x"' -Interactive 6>$null).Pattern (Get-Patterns Clang-Error).Pattern
    } finally {
        Remove-Item function:Read-Host
    }
}

Case Find-ProjectTools {
    Same (Find-ProjectTools) ''
    $files = @{
        'package.json' = '{"scripts": {"test:unit": "jest", "a; b": "x"}}'; 'yarn.lock' = ''
        'Makefile' = "CC := gcc`n.PHONY: all`nall deploy: a.o`n`techo a: b"; 'pyproject.toml' = '[tool.ruff.lint]'
        'svc/go.mod' = ''; 'svc/my app.csproj' = ''; 'node_modules/x/Cargo.toml' = ''; 'bad/package.json' = '{'
    }
    foreach ($name in $files.Keys) { $null = New-Item $name -Value $files[$name] -Force }
    Same (Find-ProjectTools | ForEach-Object { "$($_.Category): $($_.Command)" }) `
        "build: make all|deploy: make deploy|test: yarn run test:unit|other: yarn run 'a; b'|lint: ruff check ."
    Same (Find-ProjectTools -Deep -Category test 3>$null).Command "yarn run test:unit|go test ./...|dotnet test 'my app.csproj'"
    Same ("$(Find-ProjectTools bad 3>&1)" -like 'Skipped*package.json*') True
    Fails { Find-ProjectTools nope } 'not a folder'
}

function Set-Stored {
    Set-Pattern mine 'é(?<n>\d)'
    Add-DevScript build '"it''s"' 3 lint
    $null = 'one', 'two' | Set-EnvironmentTee AB_RESULT
}

Case Save-Project {
    Set-Stored
    Save-Project
    $saved = Get-Content .brickyard.json -Raw -Encoding UTF8 | ConvertFrom-Json
    Same ($saved.Patterns.Pattern, $saved.Scripts.Script, $saved.Results.Text) "é(?<n>\d)|`"it's`"|one`ntwo"
}

Case Import-Project {
    Set-Stored
    Add-DevScript bare 1
    $before = Get-DevScripts -Detailed | ConvertTo-Json
    Save-Project saved.json
    $global:BrickStore = $null
    Set-Pattern other x
    Import-Project saved.json -Merge
    Same (Get-BrickStore Patterns).Names 'other|mine'
    Import-Project saved.json
    Same (Get-DevScripts -Detailed | ConvertTo-Json) $before
    foreach ($bad in '{', '{"name": "app"}', '{"Version": 1, "Patterns": [{"Name": "a", "Pattern": "("}]}') {
        Set-Content bad.json $bad
        Fails { Import-Project bad.json } 'nothing has changed'
    }
    Fails { Import-Project } '.brickyard.json'
    Same (Get-BrickStore).Names 'mine|build|bare|AB_RESULT'
}

Case Get-BrickStore {
    Same (Get-BrickStore | ForEach-Object Count) '0|0|0'
    Set-Stored
    Same (Get-BrickStore | ForEach-Object { "$($_.Category) $($_.Count)" }) 'Patterns 1|Scripts 1|Results 1'
    Same (Get-BrickStore Results -Detailed).Value "one`ntwo"
}

Case Clear-Stored {
    Set-Stored
    $null = 1 | Set-EnvironmentTee AB_OTHER
    Fails { Clear-Stored nope } 'Stored: AB_OTHER, AB_RESULT'
    Clear-Stored AB_RESULT
    Same ((Test-Path env:AB_RESULT), $env:AB_OTHER) 'False|1'
    Clear-Stored
    Same (Get-BrickStore).Names 'mine|build'
    Clear-Stored -Patterns
    Same (Get-BrickStore).Names build
}

Case Export-Environment {
    $value = "it's `$(1) $([char] 0x2019); `"x`""
    $env:ABX_A, $env:ABX_SECRET = $value, 's'
    Same (Export-Environment -Include ABX_* -Exclude *SECRET -Format Console) "ABX_A=$value"
    Same (Export-Environment -Include ABX_A | ConvertFrom-Json).ABX_A $value
    Export-Environment env.ps1 ABX_* -Format PowerShell
    $env:ABX_A = 'changed'
    ./env.ps1
    Same $env:ABX_A $value
    if ($env:OS -ne 'Windows_NT') { Same (Get-Item env.ps1).UnixMode '-rw-------' }
}

Case Set-EnvironmentTee {
    Same (1, 2 | Set-EnvironmentTee AB_TEE | Measure-Object -Sum).Sum 3
    Same $env:AB_TEE "1`n2"
    Same ('x' * 200000 | Set-EnvironmentTee AB_TEE 3>&1 | ForEach-Object { $_.GetType().Name }) 'String|WarningRecord'
    Same ((Test-Path env:AB_TEE), (Get-BrickStore Results -Detailed).Value.Length) 'False|200000'
    Fails { 1 | Set-EnvironmentTee 'a=b' } 'cannot name'
}
