Case 'Every pattern reads its fixtures alike in .NET' {
    $cases = Get-Content "$Fixtures/cases.json" -Raw -Encoding UTF8 | ConvertFrom-Json
    Same (Get-Patterns).Name (($cases.pattern | Sort-Object) -join '|')
    $strict = @{}
    foreach ($row in & (Get-Module AgentBlocks) { Get-BuiltinPattern }) { $strict[$row.Name] = $row.Regex }
    foreach ($case in $cases) {
        foreach ($hit in $case.hits) {
            $line = [IO.File]::ReadAllLines("$Fixtures/$($hit.log)")[$hit.line - 1]
            $found = $strict[$case.pattern].Match($line)
            foreach ($group in $hit.groups.PSObject.Properties) { Same $found.Groups[$group.Name].Value $group.Value }
            # The named pattern may divide the line otherwise, but it loses neither the line nor a group.
            $named = [regex]::Match($line, $BrickStore.Patterns[$case.pattern].Pattern)
            $lost = $found.Groups | Where-Object { $_.Success -and $_.Name -notmatch '^[1-9]' -and -not $named.Groups[$_.Name].Success }
            if ($lost) { throw "$($case.pattern) loses $($lost.Name) in: $line" }
        }
        Same (@($case.misses) -cmatch $strict[$case.pattern]) ''
    }
    foreach ($entry in Get-Content "$Fixtures/../patterns.json" -Raw -Encoding UTF8 | ConvertFrom-Json) {
        foreach ($hint in $entry.PSObject.Properties | Where-Object Name -In detail, ignore, consequence, until, explain) { $null = [regex] $hint.Value }
    }
}

Case 'The lenient forms' {
    $names = foreach ($row in [IO.File]::ReadAllLines("$PSScriptRoot/forms.txt") -notmatch '^#') {
        $name, $category, $line, $want = $row -split ' \| '
        $pattern = Get-Patterns $name
        foreach ($text in $line.Replace('~', "`n"), "$line~".Replace('~', "`r`n")) {
            $groups = [regex]::Match($text, $pattern.Pattern).Groups | Where-Object { $_.Value -and $_.Name -notmatch '^\d' }
            $got = $groups.ForEach({ $_.Name + '=' + $_.Value }) -join ', '
            Same "$name $($pattern.Category) $got" "$name $category $want"
        }
        $name
    }
    Same @($names | Select-Object -Unique).Count 49
    $misses = @{
        'Git-Conflict' = '=========== 1 failed ==========='; 'Git-Status' = '    indented'; 'MSTest-Fail' = 'Failed to restore'
        'Prettier' = 'Checking formatting...'; 'Go-Error' = 'at 10:04:05: started'; 'GCC-Error' = 'a.c:1:2: warning: no'
    }
    foreach ($name in $misses.Keys) { Same "$name $(Test-Pattern $name $misses[$name] 6>$null)" "$name False" }
}

Case Get-Patterns {
    Same (Get-Patterns GCC-*).Name 'GCC-Error|GCC-Warning'
    Same (Get-Patterns -Category format).Name 'Black|Prettier'
    Same (Get-Patterns -Category warning).Name 'CMake-Warning|GCC-Warning|MSBuild-Warning'
    Same ('error', 'build', 'lint' | ForEach-Object { @(Get-Patterns GCC-Error $_).Count }) '1|1|0'
    Same (Get-Patterns Mypy).PSObject.Properties.Name 'Name|Pattern|Description|Category|CreatedAt'
}

Case Set-Pattern {
    $set = Set-Pattern Mypy 'a(?<n>\d)' 'Mine' own
    Same ($set -match '^@{Name=Mypy; Pattern=a.*; Description=Mine; Category=own; CreatedAt=\d{4}-\d\d-\d\d \d\d:\d\d:\d\d}$') True
    Same ([string] (Set-Pattern Mypy '(' 2>&1) -like 'Not a regular expression*') True
    Same ((Get-Patterns mypy).Description, @(Get-Patterns Mypy lint).Count) 'Mine|0'
    Same (Set-Pattern plain x).Category info
    Same (Get-Patterns -Category custom).Name plain
}

Case Test-Pattern {
    Same ((Test-Pattern Go-Error "ok`na.go:1:2: no" 6>$null), (Test-Pattern Go-E* '' 6>$null)) 'True|False'
    Same ((Test-Pattern xUnit-Fail '[FAIL] A.B' 6>&1) -split "`n" -match '\S' -notmatch '^Desc') `
        'Pattern: xUnit-Fail|Matched: YES|Extracted fields:|  test        : A.B|True'
    $found = Test-Pattern Go-Error 'a.go:1:2: no', 'b.go:3:4: no' -ShowMatches 6>$null
    Same ($found + $found.file) 'True|True|a.go|b.go'
    Same (@($true.PSObject.Properties).Count, @((1 -eq 1).PSObject.Properties).Count) '0|0'
    Same (Test-Pattern Nope x 2>$null) False
    Fails { Test-Pattern Nope x -ErrorAction Stop } 'Get-Patterns lists them'
    Fails { Test-Pattern GCC-* x -ErrorAction Stop } 'GCC-Error, GCC-Warning'
    Fails { Test-Pattern Mypy -ErrorAction Stop } 'No sample'
}

Case Register-OutputPattern {
    function Read-Learned([string] $Output, [string] $Line) {
        $pattern = Register-OutputPattern learned "'$Output'" 6>$null
        ([regex]::Match($Line, $pattern.Pattern).Groups | Where-Object { $_.Value -and $_.Name -notmatch '^\d' }).ForEach({ "$($_.Name)=$_" })
    }
    Same (Read-Learned 'a.c:1:2: error: x' 'b.c:3:4: warning: y') 'file=b.c|line=3|col=4|severity=warning|message=y'
    Same (Read-Learned 'a.x(1,2): hint H1: x' 'b.x(3,4): error E2: y') 'file=b.x|line=3|col=4|severity=error|code=E2|message=y'
    Same (Read-Learned 'PASSED one' 'FAILED two - y') 'status=FAILED|test=two|message=y'
    Same (Read-Learned 'a.py:1: error: x' 'b.py:2: error: y') 'severity=error|message=y|file=b.py|line=2'
    Same (Read-Learned 'a.go:1:2: no fire' 'b.go:3:4: y') 'file=b.go|line=3|col=4|message=y'
    Same (Read-Learned "sent (a+) to ann in 12 ms`nsent (a+) to bob in 7 ms`nbye" 'sent (a+) to eve in 300 ms') 'field1=eve|field2=300'
    Same ((Test-Pattern learned 6>$null), ($BrickStore.Results.learned.Sample -like 'sent*bye*')) 'True|True'
    Same ("$(Register-OutputPattern none '"hello"' 3>&1 6>$null)" -like '*no regular form*') True

    function global:Read-Host { $first, $global:Answers = $global:Answers; $first }
    try {
        $global:Answers = 'x', '2', 'c', 'h(?<n>\d)', 'Mine'
        $ask = { Register-OutputPattern asked '"a.c:1:2: error: x"' -Interactive 3>&1 6>$null }
        Same ("$(& $ask)" -like '*Nothing was stored.') True
        Same ([regex] (& $ask).Pattern).GroupNameFromNumber(1) severity
        Same (& $ask | ForEach-Object { $_.Pattern, $_.Description }) 'h(?<n>\d)|Mine'
    } finally {
        Remove-Item function:Read-Host
    }
}

Case Find-ProjectTools {
    Same ("$(Find-ProjectTools 3>&1)" -like 'No project tools detected in *') True
    $files = @{
        'package.json' = '{"scripts": {"test:unit": "jest", "a; b": "x"}, "devDependencies": {"typescript": "^5"}}'
        'Makefile' = "CC := gcc`n.PHONY: all`nlint deploy: a.o`n`techo a: b`nlint:"; 'pyproject.toml' = "[tool.ruff.lint]`n[tool.pytest.ini_options]"
        'setup.py' = ''; 'requirements.txt' = ''; 'Dockerfile' = ''; 'docker-compose.yml' = ''; 'tests/a.py' = ''
        'svc/go.mod' = ''; 'svc/my app.csproj' = ''; 'node_modules/x/Cargo.toml' = ''; 'bad/package.json' = '{'
        'py/pyproject.toml' = '[tool.pytest]'; 'py/test_a.py' = ''
    }
    foreach ($name in $files.Keys) { $null = New-Item $name -Value $files[$name] -Force }
    Same (Find-ProjectTools | ForEach-Object { $_.Type, $_.Tool, $_.Command, $_.Category, $_.Source, $_.Details -join ', ' }) (@(
        'JavaScript, npm, npm run test:unit, test, package.json scripts.test:unit, jest'
        "JavaScript, npm, npm run 'a; b', build, package.json scripts.a; b, x"
        'JavaScript, tsc, npx tsc --noEmit, build, package.json devDependencies, TypeScript ^5'
        'Python, setuptools, python setup.py install, build, setup.py, Python package setup'
        'Python, pytest, pytest tests/, test, pyproject.toml tool.pytest, Python test framework'
        'Python, ruff, ruff check ., lint, pyproject.toml tool.ruff, Python linter'
        'Python, pip, pip install -r requirements.txt, build, requirements.txt, Python dependencies'
        'Make, make, make lint, build, Makefile target, Make target: lint'
        'Make, make, make deploy, deploy, Makefile target, Make target: deploy'
        'Docker, docker, docker build -t app ., build, Dockerfile, Docker containerization'
        'Docker, docker-compose, docker-compose up, deploy, docker-compose.yml, Docker Compose orchestration'
    ) -join '|')
    Same (Find-ProjectTools -Category lint | ForEach-Object { $_.Name, $_.Purpose, (Split-Path $_.Path -Leaf) }) 'ruff|lint|pyproject.toml|lint|lint|Makefile'
    Same (Find-ProjectTools -Deep -Category test 3>$null).Command "npm run test:unit|pytest tests/|pytest|dotnet test 'my app.csproj'|go test ./..."
    Same ("$(Find-ProjectTools bad 3>&1)" -like 'Skipped*package.json*') True
    Same ("$(Find-ProjectTools nope 2>&1)" -like '*not a folder*') True
}
