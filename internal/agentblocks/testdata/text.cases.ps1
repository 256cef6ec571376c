$Pets = 'cat', 'dog', 'dog', 'eel' | ForEach-Object { [pscustomobject] @{ Kind = $_; Legs = 4 * ($_ -ne 'eel') } }

Case Format-Count {
    Same ('b', 'a', 'a', 'A', '{0}', '' | Format-Count) '     2x: a|     1x: b|     1x: A|     1x: {0}|     1x: '
    Same (1, 1, 0 | Format-Count 1) '2x: 1|1x: 0'
    Same ($Pets | Group-Object Legs | Format-Count 1) '1x: 0|3x: 4'
    Same (@() | Format-Count) ''
}

Case Group-By {
    Same ($Pets | Group-By Kind | Format-Count 1) '2x: dog|1x: cat|1x: eel'
    Same ($Pets | Group-By Kind -NoSort | ForEach-Object Item) 'cat|dog|eel'
    Same ($Pets | Group-By Legs)[0].Group.Kind 'cat|dog|dog'
    Same (@{ a = 1 }, @{ a = 1 } | Group-By a | Format-Count 1) '2x: 1'
    Same (@() | Group-By Kind) ''
    Fails { $Pets | Group-By Knid } 'It has: Kind, Legs'
}

Case Measure-Frequency {
    Same ('a', 'b', 'b' | Measure-Frequency | ForEach-Object { "$_" }) '@{Count=2; Item=b}|@{Count=1; Item=a}'
    Same ($Pets | Measure-Frequency Kind -Ascending | Format-Count 1) '1x: cat|1x: eel|2x: dog'
}

Case Group-Similar {
    $lines = 'unknown user ann', 'disk full on volume a', 'disk full on volume b', 'disk full on volume c', 'unknown user bob'
    Same ($lines | Group-Similar | Format-Count 1) '3x: disk full on volume a|2x: unknown user ann'
    Same ($lines | Group-Similar 1).Count 5
    Same ($Pets | Group-Similar -Property Kind)[0].Items.Legs '4|4'
    Same ('' | Group-Similar | Format-Count 1) '1x: '
    Same (@() | Group-Similar) ''
}

Case Get-JaroWinklerDistance {
    foreach ($row in 'MARTHA MARHTA 961', 'DWAYNE DUANE 840', 'DIXON DICKSONX 813', 'same same 1000', 'abc xyz 0', ' a 0') {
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
    Fails { $lines | Select-RegexMatch '(?<key>a)' -Group kye } 'It has: 0, key'
}

Case Select-TextBetween {
    Same ('[a] and [b', 'c] [' | Select-TextBetween '[' ']') "a|b`nc"
    Same ('[a] [b]' | Select-TextBetween '[' ']' -Greedy) 'a] [b'
    Same ('"a" "b"' | Select-TextBetween '"' '"' -IncludeMarkers) '"a"|"b"'
}

Case Select-Column {
    Same ('  a   b', 'short', 'c d e' | Select-Column 2) 'b|d'
    Same ('a| b |c' | Select-Column 2 '|') b
    Same ('a; b ,c' | Select-Column 2 '(;|,)' -Trim $false) ' b '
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
    Fails { Find-Errors nope.log } 'neither a file nor a cached run'
}

Case Find-Warnings {
    Same ($Log | Find-Warnings | Format-Count 1) '1x: a.c:1:1: warning: error code unused|1x: this is deprecated'
    Same (Find-Warnings "$Fixtures/tools/stylelint.log" -Top 1).Item.EndsWith('block-no-empty') True
}

Case Get-BuildError {
    function First([string] $Tool) { "$(@(Get-BuildError "$Fixtures/tools/$Tool.log")[0])" -replace '/home/dev/app/' }
    Same (First clang) "@{ToolType=GCC; File=a.c; Line=1; Col=34; Code=; Message=use of undeclared identifier 'missing'}"
    Same (First cmake) '@{ToolType=CMake; File=CMakeLists.txt; Line=5; Col=; Code=; Message=Unknown CMake command "frobnicate".}'
    Same (First maven) '@{ToolType=Maven; File=src/main/java/App.java; Line=1; Col=30; Code=; Message=cannot find symbol}'
    $mixed = 'a.c:1:1: error: x', 'x.cs(4,2): error CS1002: ; expected'
    Same ($mixed | Get-BuildError -ToolType MSBuild) '@{ToolType=MSBuild; File=x.cs; Line=4; Col=2; Code=CS1002; Message=; expected}'
}

Case Group-BuildErrors {
    $lines = 'c.cs(1,1): error CS1: ; expected', "a.cs(1,1): error CS2: The name 'x' is unknown", "b.cs(1,1): error CS2: The name 'y' is unknown",
    "b.cs(2,1): error CS2: The name 'z' is unknown", 'a.cs(3,1): error CS2: ; expected'
    Same ($lines | Group-BuildErrors | Format-Count 1) "3x: CS2: The name 'x' is unknown|1x: CS1: ; expected|1x: CS2: ; expected"
    Same ($lines | Group-BuildErrors)[0].Files 'a.cs|b.cs'
    Same ('E1 a', 'E1 a' | Group-BuildErrors '(?<code>E\d) (?<message>.+)' | Format-Count 1) '2x: E1: a'
    Same (Get-Content "$Fixtures/builds/cmake.log" | Group-BuildErrors GCC-Warning | ForEach-Object Count) '150|150|1'
    Same ('fine' | Group-BuildErrors) ''
    Fails { $lines | Group-BuildErrors MSBuild } "no pattern 'MSBuild'"
}

Case Show {
    Same ('a', 'b', 'b' | Show -Top 1) '     2x: b'
    Same ($Pets | Show table -Top 1) 'Kind Legs|---- ----|cat     4'
    Same ($Pets | Show list -Top 1) 'Kind : cat|Legs : 4'
    Same (($Pets | Show json -Top 1) -replace '\s') '[{"Kind":"cat","Legs":4}]'
}

Case Export-ToFile {
    foreach ($path in 'new/a.csv', 'a.json', 'a.xml') {
        $Pets[0] | Export-ToFile $path
        $Pets[1, 3] | Export-ToFile $path -Append
        @() | Export-ToFile $path -Append
    }
    Same (Import-Csv new/a.csv).Kind 'cat|dog|eel'
    Same (Get-Content a.json -Raw | ConvertFrom-Json).Kind 'cat|dog|eel'
    Same (Import-Clixml a.xml).Kind 'cat|dog|eel'
    'é' | Export-ToFile a.txt
    'two' | Export-ToFile a.txt -Append
    Fails { 'x' | Export-ToFile a.txt -NoClobber } 'exists'
    foreach ($format in 'csv', 'json', 'xml') { Fails { 'x' | Export-ToFile a.txt $format -Append } 'Cannot append' }
    Same (Get-Content a.txt -Encoding UTF8) 'é|two'
    [IO.File]::WriteAllBytes("$PWD/latin.txt", (0xe9, 10))
    [IO.File]::WriteAllText("$PWD/wide.txt", 'é', [Text.Encoding]::Unicode)
    foreach ($path in 'latin.txt', 'wide.txt') { 'x' | Export-ToFile $path -Append }
    Same ([IO.File]::ReadAllBytes("$PWD/latin.txt")[0..2]) '233|10|120'
    Same (Get-Content wide.txt -Encoding Unicode) 'é|x'
}
