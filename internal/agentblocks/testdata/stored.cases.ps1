Case 'Every command has help' {
    foreach ($command in Get-Command -Module AgentBlocks) {
        $help = Get-Help $command.Name
        if ($help.Synopsis -notmatch '\.$' -or "$($help.examples.example.code)" -notmatch $command.Name) { throw "$command lacks help" }
        foreach ($name in $command.Parameters.Keys | Where-Object { $_ -notin [Management.Automation.Cmdlet]::CommonParameters }) {
            if (-not ($help.parameters.parameter | Where-Object name -EQ $name).description) { throw "$command lacks help for $name" }
        }
    }
}

function Set-Stored {
    $null = Set-Pattern mine 'é(?<n>\d)'
    Add-DevScript build '"it''s"' 3 lint 6>$null
    $null = 'one', 'two' | Set-EnvironmentTee AB_RESULT
}

Case 'The store as scripts use it' {
    Import-Module AgentBlocks -Force
    Same ($BrickStore.Patterns.ContainsKey('eslint'), $BrickStore.Results.ContainsKey('x'), $BrickStore.Chains.Count) 'True|False|0'
    $BrickStore.Patterns.ESLint.Category = 'mine'
    Same (Get-Patterns -Category mine).Name ESLint
    $global:BrickStore = @{ Results = @{ note = 'text' }; Chains = @{}; Patterns = @{ a = [pscustomobject] @{ Name = 'a'; Pattern = 'b' } } }
    Same (Test-Pattern a b 6>$null) True
    Same (Get-BrickStore All).Names 'a|note'
    Clear-Stored -Patterns 6>$null
    Same (Get-Patterns ESLint).Category lint
}

Case Save-Project {
    Set-Stored
    $message, $file = Save-Project 6>&1
    $count = (Get-Patterns).Count
    Same ($message, $file.Name) "Saved $count patterns to .brickyard.json|.brickyard.json"
    $saved = Get-Content .brickyard.json -Raw -Encoding UTF8 | ConvertFrom-Json
    Same ($saved.Version, $saved.PatternCount, $saved.Patterns.ESLint.Category) "1.0|$count|lint"
    Same ($saved.Patterns.mine.Pattern, $saved.Scripts.Script, $saved.Results.Text) "é(?<n>\d)|`"it's`"|one`ntwo"
    Same ("$(Save-Project . 2>&1)" -like "Cannot write '.'*") True
}

Case Import-Project {
    Set-Stored
    Add-DevScript bare 1 6>$null
    $before = Get-DevScripts -Detailed | ConvertTo-Json
    $null = Save-Project saved.json 6>$null
    $global:BrickStore = $null
    $null = Set-Pattern other x
    Import-Project saved.json -Merge 6>$null
    Same (Get-BrickStore Patterns).Names 'other|mine'
    Import-Project saved.json 6>$null
    Same (Get-DevScripts -Detailed | ConvertTo-Json) $before
    $invalid = '{', '', '{"name": "app"}', '{"Version": "2.0", "Patterns": {}}', '{"Version": 1, "Patterns": "a"}',
        '{"Version": 1, "Patterns": [{"Name": "a", "Pattern": "("}]}'
    foreach ($bad in $invalid) {
        Set-Content bad.json $bad
        Fails { Import-Project bad.json -ErrorAction Stop } 'nothing has changed'
    }
    Same (Import-Project 3>&1) 'File not found: .brickyard.json'
    Same ((Get-BrickStore All).Names | Sort-Object) 'AB_RESULT|bare|build|mine'
}

Case 'A project whose patterns are keyed by name' {
    Set-Stored
    $json = '{"Version": "1.0", "Patterns": {"Count": {"Pattern": "é", "Description": "Hot", "Category": "error"},
        "Bad": {"Pattern": "("}, "Mypy": {"Pattern": "x", "Category": "lint"}}}'
    [IO.File]::WriteAllText("$PWD/.brickyard.json", $json, [Text.Encoding]::Unicode)
    $warning, $message = Import-Project *>&1
    Same ("$warning" -like "Skipping invalid pattern 'Bad'*") True
    Same $message 'Loaded 2 patterns from .brickyard.json'
    Same (Get-Patterns Count | ForEach-Object { $_.Pattern, $_.Description, $_.Category }) 'é|Hot|error'
    Same ((Get-Patterns Mypy).Pattern, (Get-Patterns Ruff).Name) 'x|Ruff'
    Same (Get-BrickStore All).Names 'Mypy|Count|build'
}

Case 'A project whose patterns are a list' {
    Set-Stored
    Set-Content .brickyard.json '{"Version": 1, "Patterns": [{"Name": "a", "Pattern": "b", "Description": "c", "Category": "custom"}],
        "Scripts": [{"Name": "s", "Script": "1", "ExitCode": 2, "Dependencies": ["t"], "Timestamp": "2026-02-03T04:05:06.0000000+00:00"}],
        "Results": [{"Name": "r", "Text": "kept"}]}'
    Import-Project 6>$null
    Same (Get-BrickStore All -Detailed | ForEach-Object { "$($_.Name)=$($_.Value)" }) 'a=b|s=1|r=kept'
    Same ((Get-Patterns -Category custom).Description, (Get-Patterns Ruff).Name) 'c|Ruff'
}

Case Get-BrickStore {
    Same (Get-BrickStore 6>$null | ForEach-Object Count) '0|0|0'
    Set-Stored
    Same (Get-BrickStore All | ForEach-Object { "$($_.Category) $($_.Count)" }) 'Patterns 1|Scripts 1|Results 1'
    Same (Get-BrickStore Results -Detailed).Value "one`ntwo"
    Same (Get-BrickStore -Category lint 6>$null) ''
    Same ((Get-BrickStore -Category format 6>&1) -replace ' - .*' -match '\S') ("BrickStore State|================|" +
        "Patterns: $((Get-Patterns).Count)|Results:  1|Chains:   0|Patterns:|  [format] Black|  [format] Prettier|Stored Results:|  AB_RESULT")
    Same ((Get-BrickStore -Category custom -Detailed 6>&1) -match 'Pattern: ') '    Pattern: é(?<n>\d)'
    Fails { Get-BrickStore Result } 'No pattern has the category'
}

Case Clear-Stored {
    Set-Stored
    $null = 1 | Set-EnvironmentTee AB_OTHER
    Same (Clear-Stored nope 3>&1) 'Result not found: nope. Stored: AB_OTHER, AB_RESULT.'
    Same (Clear-Stored AB_RESULT 6>&1) 'Cleared stored result: AB_RESULT'
    Same ((Test-Path env:AB_RESULT), $env:AB_OTHER.Trim()) 'False|1'
    Same (Clear-Stored 6>&1) 'Cleared all stored results (1 items)'
    $null = Set-Pattern Mypy x
    Clear-Stored mypy -Patterns 6>$null
    Same (Get-Patterns Mypy).Category lint
    Same (Get-BrickStore All).Names 'mine|build'
    $null = 1 | Set-EnvironmentTee AB_OTHER
    Clear-Stored -Patterns 6>$null
    Same (Get-BrickStore All).Names build
}
