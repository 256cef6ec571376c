Case 'a root node' {
    $root = "x = 1`ndef f(a):`n  return a" | ConvertTo-LoraxAST python
    Same $root.PSObject.Properties.Name 'NodeType|StartLine|EndLine|StartColumn|EndColumn|Text|Extractions|Children|Identity'
    Same @($root.NodeType, $root.StartLine, $root.EndLine, $root.StartColumn, $root.EndColumn, $root.Children.Count) 'module|1|3|0|10|0'
    Same ($null -eq $root.Identity) True
    Same $root.ToDict().Keys 'node_type|start_line|end_line|text|extractions'
}

Case 'a whole tree' {
    $root = ConvertTo-LoraxAST python -Code "x = 1`ndef f(a): return a" -Recurse
    Same $root.Children.NodeType 'expression_statement|function_definition'
    Same $root.Children[1].Children.Text 'f|(a)|return a'
    Same ($root.Children[1].Extractions | ConvertTo-Json -Compress) '{"identifier":"f","body":"return a","parameters":"(a)"}'
    Same $root.ToDict().children[1].children.node_type 'identifier|parameters|block'
}

Case 'a deep tree' {
    $root = ('[' * 3000 + ']' * 3000) | ConvertTo-LoraxAST python -Recurse
    $depth = 0
    for ($node = $root.ToDict(); $node.ContainsKey('children'); $node = $node.children[0]) { $depth++ }
    Same @($depth, $node.text) '3001|[]'
    Reports { ('[' * 5000 + ']' * 5000) | ConvertTo-LoraxAST python } 'ParseFailed,ConvertTo-LoraxAST: *too deeply*'
}

Case 'searches' {
    Same ('f(g(1)) # c', 'h()' | Find-LoraxNode python call, comment).Text 'f(g(1))|g(1)|# c|h()'
    Same ("class A:`n def m(s):`n  def n(): pass" | Find-LoraxFunction PYTHON).Identity 'm|n'
    Same ("import a`nfrom b import c" | Get-IncludeDependencies python).NodeType 'import_statement|import_from_statement'
    Same @('x' | Find-LoraxFunction python).Count 0
    Same ("f()`ndef g(): h()" | Find-LoraxFunction python | Find-LoraxNode python call).Text 'h()'
    Reports { Find-LoraxFunction c-sharp -FilePath absent.cs } 'FunctionExtractFailed,*absent.cs*'
    Same ("x = 1`n)" | Find-LoraxNode python ERROR).Text ')'
    Reports { 'a {}' | Find-LoraxFunction css } "WarningRecord: Function*'css'*"
    Reports { Get-LoraxDependency bash -FilePath unread } "WarningRecord: Dependency*'bash'*"
}

Case 'code stays text' {
    $odd = "$([char]::ConvertFromUtf32(0x1F332))$([char]0xE9)$([char]0xFFFF)$([char]0x2028) `$(x) \\ `t"
    $code = "-a; '$odd'; b`r`n"
    Same ($code | ConvertTo-LoraxAST python).Text $code
    $last = ($code | Find-LoraxNode python identifier)[-1]
    Same @($last.Text, $last.StartColumn) "b|$($code.LastIndexOf([char] 'b'))"
    Same ("'$([char]0xD800)'; b" | Find-LoraxNode python identifier).Text b
    Same ("$([char]0xFEFF)b # `0" | Find-LoraxNode python identifier).Text b
    Same ('', '--help' | ConvertTo-LoraxAST python).Text '|--help'
    Same (Compare-LoraxAST 'x = 1' "x = '$odd'" -Language python).Changes.NewValue "x = '$odd'"
    Same (Compare-LoraxAST '' 'x = 1' -Language python).Summary.add 1
}

Case 'paths stay text, and start from the location' {
    $names = '-a [1].py', "b's $([char]0xE9) `$x.py", 'c.py'
    Save $names[0] "def a(): pass`r`n" ([Text.UTF8Encoding]::new($true))
    Save $names[1] 'def b(): pass' ([Text.Encoding]::Unicode)
    Save $names[2] ''
    Same ($names | ForEach-Object { Find-LoraxFunction python -FilePath $_ } | ForEach-Object { $_.Identity, $_.StartColumn }) 'a|0|b|0'
    Same (Get-ChildItem | Find-LoraxFunction python).Identity 'a|b'
    Same (Resolve-Path b*.py | Find-LoraxFunction python).Identity b
    $null = New-PSDrive Pots FileSystem $PWD.ProviderPath -Scope Global
    Same (Get-LoraxDiff -OldPath "Pots:/$($names[0])" -NewPath $names[1] -Language python).Changes.NewIdentity b
    Remove-PSDrive Pots
}

Case 'failures do not end the pipeline' {
    Reports { Find-LoraxNode python call -FilePath absent.py } 'ExtractFailed,Find-LoraxNode: *absent.py*'
    Reports { Find-LoraxFunction python -FilePath . } 'FunctionExtractFailed,*is a folder*'
    Reports { Get-LoraxDependency python -FilePath Env:PATH } 'DependencyExtractFailed,*not in the file system*'
    Reports { 'x' | ConvertTo-LoraxAST cobol } 'ParseFailed,*"cobol"*python*'
    Reports { Compare-LoraxAST a b -Language cobol } 'DiffFailed,Compare-LoraxAST: *cobol*'
    Save big.py ('#' * (16MB + 1))
    Reports { ConvertTo-LoraxAST python -FilePath big.py } 'ParseFailed,*big.py*16 MiB*'
    $texts = ('a', ('#' * (16MB + 1)), 'b' | ConvertTo-LoraxAST python -ErrorAction SilentlyContinue -ErrorVariable failed).Text
    Same @($texts; $failed.Count) 'a|b|1'
    $caught = try { ConvertTo-LoraxAST python -FilePath absent.py -ErrorAction Stop } catch [IO.FileNotFoundException] { $_.TargetObject }
    Same $caught absent.py
}

Case 'a diff' {
    $diff = Compare-LoraxAST "def a(): return 1`ndef b(): pass" "def a(): return 2`nx = 1" -Language python
    Same @($diff.HasChanges; $diff.Changes.ChangeType; $diff.ToDict().Keys) 'True|Add|Remove|Modify|changes|summary'
    Same ($diff.Summary | ConvertTo-Json -Compress) '{"add":1,"remove":1,"modify":1}'
    $added, $null, $modified = $diff.Changes
    Same @($added.NewLocation; $added.NewLocation.Item1; $added.NewLocation[1]; $null -eq $added.OldLocation; $null -eq $added.OldValue) '(2, 0)|2|0|True|True'
    Same @($added.NodeInfo.Keys; $added.NodeInfo.extractions.target) 'node_type|start_line|end_line|text|extractions|x'
    Same ($modified.ChangeType -eq [LoraxMod.ChangeType]::Modify) True
    Same ($modified.ToDict() | ConvertTo-Json -Compress) ('{"type":"modify","node_type":"function_definition","path":"function_definition:a",' +
        '"old_identity":"function_definition:a","new_identity":"function_definition:a","old_value":"def a(): return 1",' +
        '"new_value":"def a(): return 2","old_location":{"line":1,"column":0},"new_location":{"line":1,"column":0}}')
    Same (Get-LoraxDiff x x -Language python).HasChanges False
    $long = 'x = ' + '1' * 200
    Same (Get-LoraxDiff 'x = 1' $long -Language python).Changes.NewValue.Length 103
    Same (Get-LoraxDiff 'x = 1' $long -Language python -IncludeFullText).Changes.NewValue $long
}

Case 'schemas' {
    Same ((Get-LoraxSchema -ListAvailableLanguages) -eq 'go') go
    Same ((Get-LoraxSchema python -ListAvailableLanguages) -eq 'go') go
    Same ((Get-LoraxSchema python -ListNodeTypes) -cmatch '^(call|def)$') call
    Same (Get-LoraxSchema python -NodeType call) 'arguments|function'
    Same @(Get-LoraxSchema python -NodeType nothing).Count 0
    Same (Get-LoraxSchema python -NodeType call -ExtractionPlan | ConvertTo-Json -Compress) ('{"identifier":null,"callable":"function",' +
        '"value":null,"target":null,"condition":null,"body":null,"parameters":"arguments","operator":null,"type":null}')
    $schema = Get-LoraxSchema python
    Same @($schema.HasNodeType('call'); $schema.HasField('call', 'body'); $schema.GetFields('call')['function'].required) 'True|False|True'
    Same @($schema.GetIdentityField('class_definition'); $schema.ResolveIntent('call', 'callable')) 'name|function'
    Same @($schema.GetFieldTypes('class_definition', 'body'); $schema.GetChildrenTypes('decorator')) 'block|expression'
    Same $schema.GetExtractionPlan('nothing').Count 9
    Reports { Get-LoraxSchema cobol } 'SchemaQueryFailed,*cobol*'
}

Case 'a schema of the user' {
    Save own.json '[{"type":"function_definition","named":true,"fields":{"body":{}}}]' ([Text.Encoding]::Unicode)
    Same (Get-LoraxSchema anything -SchemaPath own.json) 'SchemaReader(1 node types)'
    $root = "x = 1`ndef f(): pass" | ConvertTo-LoraxAST python -Recurse -SchemaPath own.json
    Same @($root.Children.NodeType; $root.Children[0].Extractions.Keys) 'function_definition|body'
    Save bad.json '{}'
    Reports { 'x' | ConvertTo-LoraxAST python -SchemaPath bad.json } 'ParseFailed,*not a node-types.json*'
}

Case 'a session' {
    Save a.py 'a'
    $session = Start-LoraxParserSession py python
    Reports { Start-LoraxParserSession py go } "WarningRecord: Session 'py' already exists*"
    Same ('a.py', (Get-Item a.py), [pscustomobject] @{ Path = 'a.py' }, '' | Invoke-LoraxParse py).Text 'a.py|a|a|'
    Same (Invoke-LoraxParse py -Path a.py -Recurse).Children.Count 1
    Reports { Invoke-LoraxParse py -FilePath absent.py } 'ParseFailed,Invoke-LoraxParse: *absent.py*'
    Reports { Invoke-LoraxParse py -FilePath absent.py -ContinueOnError } 'WarningRecord: Parse failed: absent.py*'
    Reports { 'x' | Invoke-LoraxParse PY } 'SessionNotFound,*'
    Same (1..4 | ForEach-Object -Parallel { ("x$_" | Invoke-LoraxParse py).Text } | Sort-Object) 'x1|x2|x3|x4'
    $parser = $session.Parser
    Same $parser.ExtractByType($parser.ParseFile('a.py'), 'identifier').Text a
    Same @($parser.LanguageName; $parser.Schema.HasNodeType('call'); $parser.Diff('', 'x = 1').HasChanges) 'python|True|True'
    $stats = $session | Stop-LoraxParserSession -ShowStats
    Same $stats.PSObject.Properties.Name 'SessionId|Language|FilesProcessed|ErrorCount|Duration|StartTime|Errors'
    Same @($stats.FilesProcessed; $stats.ErrorCount; $stats.Duration -match '^00:\d\d:\d\d$'; $stats.Errors[0] -like 'absent.py: *') '9|2|True|True'
    Reports { Stop-LoraxParserSession py } "WarningRecord: Session 'py' not found*"
    Reports { Start-LoraxParserSession py cobol } 'SessionStartFailed,*cobol*'
}

Case 'every command and parameter has help, and the examples run' {
    'app.js', 'app.old.js' | ForEach-Object { Save $_ "import a from '$_'; function f() {}" }
    # In this order the examples start a session, use it and stop it.
    $commands = Get-Command -Module LoraxMod -CommandType Function | Sort-Object { $_.Verb -ne 'Start' }, { $_.Verb -eq 'Stop' }
    foreach ($command in $commands) {
        $help = $command.ScriptBlock.Ast.GetHelpContent()
        $parameters = $command.ScriptBlock.Ast.Body.ParamBlock.Parameters.Name.VariablePath.UserPath
        Same ($parameters | Where-Object { -not $help.Parameters.ContainsKey($_.ToUpperInvariant()) }) ''
        if (-not $help.Synopsis -or -not $help.Examples.Count) { throw "$command lacks help" }
        foreach ($example in $help.Examples) { $null = & ([scriptblock]::Create($example)) }
    }
}
