$Pets = 'cat', 'dog', 'dog', 'eel' | ForEach-Object { [pscustomobject] @{ Kind = $_; Legs = 4 * ($_ -ne 'eel') } }

# Returns the results of Action, with each warning or error as its text behind W: or E:.
function Reports([scriptblock] $Action) {
    & $Action *>&1 | ForEach-Object {
        if ($_ -is [Management.Automation.WarningRecord]) { "W: $_" } elseif ($_ -is [Management.Automation.ErrorRecord]) { "E: $_" } else { $_ }
    }
}

Case Format-Count {
    Same ('b', 'a', 'a', 'A', '{0}', '' | Format-Count) '     2x: a|     1x: b|     1x: A|     1x: {0}|     1x: '
    Same (1, 1, 0 | Format-Count 1) '2x: 1|1x: 0'
    Same ($Pets | Group-Object Legs | Format-Count 1) '1x: 0|3x: 4'
    Same (@() | Format-Count) ''
    Same ('head', @{ Count = 2; Item = 'x' }, 'foot' | Format-Count -Width -3) 'head|2  x: x|foot'
    Same ($Pets[0] | Format-Count).Kind cat
    Same ('t1 a', 't2 b', 't2 c' | Select-RegexMatch '(?<test>\w+) (?<message>.)' | Format-Count 1) '2x: t2|1x: t1'
    Same (New-Item a.txt | Format-Count 1) '1x: a.txt'
}

Case Group-By {
    Same ($Pets | Group-By Kind | Format-Count 1) '2x: dog|1x: cat|1x: eel'
    Same ($Pets | Group-By Kind -NoSort | ForEach-Object Item) 'cat|dog|eel'
    Same ($Pets | Group-By Legs)[0].Group.Kind 'cat|dog|dog'
    Same (@{ a = 1 }, @{ a = 1 } | Group-By a | Format-Count 1) '2x: 1'
    Same (@() | Group-By Kind) ''
    Same (Reports { $Pets | Group-By Knid | Format-Count 1 }) "W: The input has no property 'Knid'. It has: Kind, Legs.|4x: "
    Same (10, 9, 100 | Group-By | ForEach-Object { $_.Item + '!' }) '9!|10!|100!'
    Same ('b', 'B', 'a' | Group-By -NoSort | Format-Count 1) '2x: b|1x: a'
    Same ('b', 'B' | Group-By -NoSort -CaseSensitive | Format-Count 1) '1x: b|1x: B'
    Same ($Pets | Group-By | Format-Count 1)[0] '2x: @{Kind=dog; Legs=4}'
}

Case Measure-Frequency {
    Same ('a', 'b', 'B' | Measure-Frequency | ForEach-Object { "$($_.Count) $($_.Item) $($_.Group)" }) '2 b b B|1 a a'
    Same ('b', 'B' | Measure-Frequency -CaseSensitive | ForEach-Object Count) '1|1'
    Same ('z', 'a' | Measure-Frequency | ForEach-Object Item) 'a|z'
    Same ('error a', 'error a', 'error b' | Find-Errors | Measure-Frequency | Format-Count 1) '2x: error a|1x: error b'
    Same ($Pets | Measure-Frequency Kind -Ascending | Format-Count 1) '1x: cat|1x: eel|2x: dog'
}

Case Group-Similar {
    $lines = 'unknown user ann', 'disk full on volume a', 'disk full on volume b', 'disk full on volume c', 'unknown user bob'
    Same ($lines | Group-Similar | Format-Count 1) '3x: disk full on volume a|2x: unknown user ann'
    Same ($lines | Group-Similar 1).Count 5
    Same ($Pets | Group-Similar -Property Kind)[0].Items.Legs '4|4'
    Same ($Pets | Group-Similar -Property Kind)[0].Example.Legs 4
    Same ($Pets | Group-Similar -Property Kind | Format-Count 1)[0] '2x: dog'
    Same ('error a', 'error a', 'ERROR b' | Find-Errors | Group-Similar | Format-Count 1) '3x: error a'
    Same ('' | Group-Similar | Format-Count 1) '1x: '
    Same (@() | Group-Similar) ''
}

Case 'The input or an option may be the first argument' {
    $lines = 'a.cs(1,1): error CS1: no', 'b.cs(1,1): error CS1: no'
    Same (Format-Count (Group-Similar $lines 0.5) 1) '2x: a.cs(1,1): error CS1: no'
    Same ($lines | Group-Similar '0.5' | Format-Count '1') '2x: a.cs(1,1): error CS1: no'
    Fails { $lines | Group-Similar 2 } 'Threshold'
    Same (Group-BuildErrors $lines MSBuild-Error 0.5).Files 2
    Same (Group-BuildErrors ($lines -join "`n")).Files 2
    Same ((Show $Pets json 1) -replace '\s') '{"Kind":"cat","Legs":4}'
}

Case Get-JaroWinklerDistance {
    foreach ($row in 'MARTHA MARHTA 961', 'DWAYNE DUANE 840', 'DIXON DICKSONX 813', 'same SAME 1000', 'abc xyz 0', ' a 0',
        'abcdef abwxyz 644', 'abcxyz bcaxyz 917') {
        $a, $b, $want = $row -split ' '
        Same ([int] (1000 * (Get-JaroWinklerDistance $a $b))) $want
    }
}

Case Select-RegexMatch {
    $lines = "a=1 b=2`nnothing", "$([char] 27)[31mc=3"
    Same ($lines | Select-RegexMatch '(?<key>\w)=(?<n>\d)' | ForEach-Object { "$_" }) '@{key=a; n=1}|@{key=c; n=3}'
    Same ($lines | Select-RegexMatch '(\w)=\d' -Group 1 -All) 'a|b|c'
    Same ($lines | Select-RegexMatch '^\w=').Value 'a=|c='
    Fails { $lines | Select-RegexMatch '(' } 'Not a regular expression'
    Same (Reports { $lines | Select-RegexMatch '(?<key>a)' -Group kye }) "W: The pattern has no group 'kye'. It has: 0, key."
    Same @('a', 'b' | Select-RegexMatch '(?<x>a)|(?<y>b)' -Group y).Count 1
    Same ("a=1`r`nb=2`r`n" | Select-RegexMatch '^(.)=.$' 1) 'a|b'
    Same ("a=1`nb=2" | Select-RegexMatch '(?s)a=(.*)' 1) "1`nb=2"
    Same ("`na=1`nb=2" | Select-RegexMatch '^\s*([^\n]+)=' 1) 'a|b'
    Same ("at`n  here" | Select-RegexMatch 'at\s+(\w+)' 1) here
    Same (New-Item a.txt | Select-RegexMatch '.+' 0) (Join-Path $PWD a.txt)
    Same ($Pets | Select-RegexMatch '(\w+) +0' 1) eel
}

Case 'Text commands answer before their input ends' {
    function Get-Endless { '<1>'; throw 'read too far' }
    Same (Get-Endless | Select-RegexMatch '\d' 0 | Select-Object -First 1) 1
    Same (Get-Endless | Select-TextBetween '<' '>' | Select-Object -First 1) 1
    Same (Get-Endless | Select-Column 2 '[<>]' | Select-Object -First 1) 1
}

Case Select-TextBetween {
    Same ('[a] and [b', 'c] [' | Select-TextBetween '[' ']' -All) "a|b`nc"
    Same ('[open', '[a] [b]', "[]`n[c]" | Select-TextBetween '[' ']') 'a||c'
    Same ('[a', 'b]' | Select-TextBetween '[' ']') "a`nb"
    Same ('5" nail', '6" nail' | Select-TextBetween '"' '"') ''
    Same ('{0} x', ('{' * 100000) | Select-TextBetween '{' '}') 0
    Same ([pscustomobject] @{ A = '[1] [2]' } | Select-TextBetween '[' ']') 1
    Same ([pscustomobject] @{ A = 'x|y' } | Select-Column 2 '|') y
    Same ('[a] [b]' | Select-TextBetween '[' ']' -Greedy) 'a] [b'
    Same ('"a" "b"' | Select-TextBetween '"' '"' -IncludeMarkers) '"a"'
}

Case Select-Column {
    Same ('  a   b', 'short', 'c d e' | Select-Column 2) 'a|d'
    Same ('a b c ', 'd' | Select-Column -2) c
    Same ("a b`r", "$([char] 27)[1mc d`r`ne f", $null, '' | Select-Column -1 -Trim $false) 'b|d|f'
    Same (& { 'a b'; throw 'read on' } | Select-Column 2 | Select-Object -First 1) b
    Same ('1X2x3' | Select-Column 2 x) 2
    Same ($Pets | Format-Table -HideTableHeaders | Select-Column -1) '4|4|4|0'
    Same (Reports { 'a' | Select-Column 0 }) 'W: There is no column 0. The first is 1, and the last is -1.'
    Same ('a| b |c' | Select-Column 2 '|') b
    Same ('a; b ,c' | Select-Column 2 ';|,' -Trim $false) ' b '
    Same ('a;b' | Select-Column 2 '(;|,)') ';'
}

$Log = 'a.c:1:1: warning: error code unused', 'Build failed', '0 errors, 0 warnings', 'gcc -Werror error.c', 'this is deprecated',
'a.go:1:2: undefined: x', 'a.go:1:2: undefined: x'

Case Find-Errors {
    Same ($Log | Find-Errors | Format-Count 1) '2x: a.go:1:2: undefined: x|1x: Build failed'
    Same ($Log | Find-Errors -Pattern BUILD).Item 'Build failed'
    Same ($Log | Find-Errors -Pattern BUILD -CaseSensitive) ''
    Set-Content -LiteralPath 'a[1].log' $Log -Encoding Unicode
    Same (Find-Errors 'a[1].log' -Top 1 | Format-Count 1) '2x: a.go:1:2: undefined: x'
    $null = Invoke-DevRun '"error: cached"' build
    Same (Find-Errors build).Item 'error: cached'
    Same (@() | Find-Errors) ''
    Same ('1) Install it', 'rake aborted!' | Find-Errors).Item 'rake aborted!'
    Fails { Find-Errors nope.log -ErrorAction Stop } 'neither a file nor a cached run'
    Same (& { Find-Errors nope.log 2>$null; 'goes on' }) 'goes on'
    Set-Content b.log '  error: a', 'ERROR: A '
    Same (Find-Errors *.log -Pattern '^\s*error|^$|Build' -Top 0 | Format-Count 1) '2x: error: a|1x: Build failed'
    $real = 'WARN retry failed', 'build-failed', 'caught java.lang.Error', 'fatal: no remote'
    $harmless = '3 passed, 0 failed', 'ok=2 failed=0', 'cc -Wno-error src/error/a.c'
    Same ($real + $harmless | Find-Errors | ForEach-Object Item) 'build-failed|caught java.lang.Error|fatal: no remote|WARN retry failed'
}

Case Find-Warnings {
    Same ($Log | Find-Warnings | Format-Count 1) '1x: a.c:1:1: warning: error code unused|1x: this is deprecated'
    Same @(Find-Warnings "$Fixtures/tools/stylelint.log" | Where-Object Item -Like '*block-no-empty').Count 1
}

Case Get-BuildError {
    function Fields([object] $Found) { "$(@($Found)[0].PSObject.Properties.Value -join ';')" -replace '/home/dev/app/' }
    function First([string] $Tool) { Fields (Get-BuildError "$Fixtures/tools/$Tool.log") }
    Same (First clang) "GCC;a.c;1;34;;use of undeclared identifier 'missing';;error"
    Same (First cmake) 'CMake;CMakeLists.txt;5;;;Unknown CMake command "frobnicate".;frobnicate;error'
    Same (First maven) 'Maven;src/main/java/App.java;1;30;;src/main/java/App.java:[1,30] cannot find symbol;;error'
    $mixed = 'a.c:1:1: error: x', 'x.cs(4,2): Error CS1002: no [a.csproj]'
    Same ($mixed | Get-BuildError -ToolType MSBuild) ('@{ToolType=MSBuild; File=x.cs; Line=4; Col=2; Code=CS1002; ' +
        'Message=no [a.csproj]; Function=; Severity=error}')
    Same (Fields ('12:00:01 a.c:1:2: error: x [-Werror=y]' | Get-BuildError)) 'GCC;a.c;1;2;-Werror=y;x [-Werror=y];;error'
    Same (Fields ('CMake Error at a.txt:3 (set): bad' | Get-BuildError)) 'CMake;a.txt;3;;;bad;set;error'
    Same ($null -eq ($mixed | Get-BuildError)[0].Code) True
}

Case Group-BuildErrors {
    $lines = 'c.cs(1,1): error CS1: ; expected', "a.cs(1,1): error CS2: The name 'x' is unknown", "b.cs(1,1): error CS2: The name 'y' is unknown",
    "b.cs(2,1): error CS2: The name 'z' is unknown", 'a.cs(3,1): error CS2: ; expected'
    Same ($lines | Group-BuildErrors | Format-Count 1) "1x: CS1: ; expected|3x: CS2: The name 'x' is unknown|1x: CS2: ; expected"
    Same ($lines | Group-BuildErrors 'MSBuild-E*').Files '1|2|1'
    Same ($lines | Group-BuildErrors)[1].FileNames 'a.cs|b.cs'
    Same (-split ($lines | Group-BuildErrors | Out-String))[0..3] 'Count|Code|Message|Files'
    Same ($lines[0, 0] | Find-Errors | Group-BuildErrors | Format-Count 1) '2x: CS1: ; expected'
    Same ('E1 a', 'E1 a' | Group-BuildErrors '(?<code>E\d) (?<message>.+)' | Format-Count 1) '2x: E1: a'
    Same (Get-Content "$Fixtures/builds/cmake.log" | Group-BuildErrors GCC-Warning | ForEach-Object Count | Sort-Object) '1|150|150'
    Same (Reports { 'fine' | Group-BuildErrors }) "W: No matches found for pattern 'MSBuild-Error'"
    Fails { $lines | Group-BuildErrors Nope -ErrorAction Stop } "no pattern 'Nope'"
    Same ('a.go:1:2: undefined: x' | Group-BuildErrors Go-*).Message 'undefined: x'
    Fails { $lines | Group-BuildErrors MSBuild-* -ErrorAction Stop } 'MSBuild-Error, MSBuild-Warning'
}

Case Show {
    Same ('a', 'b', 'b' | Show count -Top 1) '     2x: b'
    Same (-split ('b', 'a', 'a' | Show -Top 2)) 'b|a'
    Same (($Pets | Show -Top 1).Trim() -split '\r?\n') 'Kind Legs|---- ----|cat     4'
    Same @($Pets | Show -AutoSize $false -Top 0).Count 1
    Same (($Pets | Show list -Top 1).Trim() -split '\r?\n') 'Kind : cat|Legs : 4'
    Same (($Pets | Show json -Top 1) -replace '\s') '{"Kind":"cat","Legs":4}'
    Same ((1, 2 | Show json) -replace '\s') '[1,2]'
    Same (@() | Show json) ''
}

Case Export-ToFile {
    foreach ($path in 'new/a.csv', 'a.json', 'a.xml') {
        Same ($Pets[0] | Export-ToFile $path).Name (Split-Path $path -Leaf)
        $null = $Pets[1, 3] | Export-ToFile $path -Append
        $null = @() | Export-ToFile $path -Append
    }
    Same (Import-Csv new/a.csv).Kind 'cat|dog|eel'
    Same (Get-Content a.json -Raw | ConvertFrom-Json).Kind 'cat|dog|eel'
    Same (Import-Clixml a.xml).Kind 'cat|dog|eel'
    $null = 'é' | Export-ToFile a.txt
    $null = 'two' | Export-ToFile a.txt -Append
    Fails { 'x' | Export-ToFile a.txt -NoClobber -ErrorAction Stop } 'exists'
    Same ('x' | Export-ToFile a.txt -NoClobber 2>$null) ''
    foreach ($format in 'csv', 'json', 'xml') { Fails { 'x' | Export-ToFile a.txt $format -Append } 'Cannot append' }
    Same (Get-Content a.txt -Encoding UTF8) 'é|two'
    [IO.File]::WriteAllBytes("$PWD/latin.txt", (0xe9, 10))
    [IO.File]::WriteAllText("$PWD/wide.txt", 'é', [Text.Encoding]::Unicode)
    foreach ($path in 'latin.txt', 'wide.txt') { $null = 'x' | Export-ToFile $path -Append }
    Same ([IO.File]::ReadAllBytes("$PWD/latin.txt")[0..2]) '233|10|120'
    Same (Get-Content wide.txt -Encoding Unicode) 'é|x'
    Set-Content counts.csv 'Item,Count', 'a,1'
    Same (Reports { $null = 'b', 'b' | Measure-Frequency | Export-ToFile counts.csv -Append }) 'W: The file has no column for Group, so that is left out.'
    Same (Import-Csv counts.csv) '@{Item=a; Count=1}|@{Item=b; Count=2}'
}
