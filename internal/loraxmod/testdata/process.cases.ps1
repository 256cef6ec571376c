# These cases use Unix's links and shell scripts.
if ($IsWindows) { return }

function Get-Server { Get-Process paddock-syntax -ErrorAction Ignore | Where-Object { $_.Parent -and $_.Parent.Id -eq $PID } }

function Wait-Until([scriptblock] $Condition) {
    while (-not (& $Condition)) { Start-Sleep -Milliseconds 10 }
}

# Runs the body as if Paddock had been started from the folder "old", with only "bin" on PATH.
function Use-Installation([scriptblock] $Body) {
    $paddock, $path = [LoraxMod.SyntaxProgram]::PaddockPath, $env:PATH
    $null = New-Item -ItemType Directory old, bin
    [LoraxMod.SyntaxProgram]::PaddockPath, $env:PATH = "$PWD/old/paddock", "$PWD/bin"
    try { & $Body } finally { [LoraxMod.SyntaxProgram]::PaddockPath, $env:PATH = $paddock, $path }
}

function Save-Program([string] $Script) {
    Save old/paddock-syntax "#!/bin/sh`n$Script`n"
    /bin/chmod +x old/paddock-syntax
}

Case 'no process outlives its pipeline' {
    $null = 'a', 'b' | ConvertTo-LoraxAST python
    Same @(Get-Server).Count 0
    Same ('a', 'b' | ConvertTo-LoraxAST python | Select-Object -First 1).Text a
    Wait-Until { -not (Get-Server) }
}

Case 'the program is found after an upgrade' {
    $program = [LoraxMod.SyntaxProgram]::Find()
    Use-Installation {
        Reports { 'x' | Find-LoraxNode python call } "ExtractFailed,*paddock-syntax*neither beside $PWD/old/paddock nor on PATH*"
        $null = New-Item -ItemType Directory new
        Save new/paddock ''
        /bin/ln -s $program new/paddock-syntax
        /bin/ln -s ../new/paddock bin/paddock
        Same ('x' | ConvertTo-LoraxAST python).Text x
        /bin/ln -s $program bin/paddock-syntax
        Same ([LoraxMod.SyntaxProgram]::Find()) "$PWD/bin/paddock-syntax"
    }
}

Case 'a crash is an error' {
    Use-Installation {
        Save-Program 'echo out of luck >&2; exit 7'
        Reports { 'x' | ConvertTo-LoraxAST python } 'ParseFailed,*exit code 7*out of luck'
    }
}

Case 'stopping the pipeline ends a busy process' {
    Use-Installation {
        Save-Program 'echo $$ > pid.part; /bin/mv pid.part pid; exec /bin/sleep 600'
        $shell = [powershell]::Create().AddScript({
            Import-Module LoraxMod # which sets PaddockPath again
            [LoraxMod.SyntaxProgram]::PaddockPath = $args[0]
            'x' | ConvertTo-LoraxAST python
        }).AddArgument("$PWD/old/paddock")
        $call = $shell.BeginInvoke()
        Wait-Until { $call.IsCompleted -or (Test-Path old/pid) }
        $shell.Stop()
        Same @(Get-Process -Id (Get-Content old/pid) -ErrorAction Ignore).Count 0
        Same $shell.Streams.Error ''
        $shell.Dispose()
    }
}
