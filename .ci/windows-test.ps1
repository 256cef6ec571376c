<#
.SYNOPSIS
Installs IPython, matplotlib, ggplot2 and SQLite, and runs the tests on Windows.

.DESCRIPTION
It needs Go, Python, Node.js, Julia, R with a CRAN mirror set, Ruby, Git Bash, gdb, Chocolatey and NuGet.

.PARAMETER ConPty
A version of the package Microsoft.Windows.Console.ConPTY, whose pseudoconsole the tests
then use in place of the system's.
#>
param([string] $ConPty)

$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true
Set-Location (Split-Path $PSScriptRoot)

python -m pip install --quiet ipython matplotlib pillow
Rscript -e "install.packages('ggplot2'); library(ggplot2)"
choco install sqlite --yes --no-progress
# Chocolatey's shim would stand between Paddock and sqlite3.
$env:PATH = "$env:ChocolateyInstall\lib\SQLite\tools;$env:PATH"

$flags = @('-count=1', '-timeout', '20m')
if ($ConPty) {
    $name = 'Microsoft.Windows.Console.ConPTY'
    $folder = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) (New-Guid))).FullName
    nuget install $name -Version $ConPty -OutputDirectory $folder -ExcludeVersion -NonInteractive
    Copy-Item "$folder\$name\runtimes\win-x64\native\conpty.dll" $folder
    Copy-Item "$folder\$name\build\native\runtimes\x64\OpenConsole.exe" $folder

    # A program uses the two files only if they are in its own folder.
    $env:PADDOCK_TEST_CONPTY = $folder
    $env:PADDOCK_TEST_BINARY = "$folder\paddock.exe"
    go build -o $env:PADDOCK_TEST_BINARY ./cmd/paddock
    $flags += '-exec', "$PSScriptRoot\beside-conpty.cmd"
}

$env:CI = 'true'
go vet ./...
go test @flags ./...
