# Finding a project's commands from its files. Nothing in the project is run.

function Find-ProjectTools {
    <#
    .SYNOPSIS
    Returns the commands that a project offers, with Type, Tool, Command, Category, Source and Details.
    .DESCRIPTION
    It reads package.json, makefiles and Python's configuration files, and knows the usual commands of Go,
    Cargo, .NET, CMake, Maven, Gradle, Julia and Docker projects. Each result also has Name, Purpose and
    Path. Purpose is a closer guess than Category, which is build for a script or target of no other kind.
    Path is the file that the command comes from: run the command in its folder.
    .PARAMETER Path
    The project's folder.
    .PARAMETER Deep
    Also searches subfolders, except hidden ones, links, and those for dependencies and build output.
    .PARAMETER Category
    all, build, test, lint, format or deploy. It is compared with both Category and Purpose.
    .EXAMPLE
    Find-ProjectTools -Category test
    #>
    [CmdletBinding()]
    param(
        [string] $Path = '.',
        [switch] $Deep,
        [ValidateSet('all', 'build', 'test', 'lint', 'format', 'deploy')] [string] $Category = 'all'
    )
    if (-not $Path -or -not (Test-Path -LiteralPath $Path -PathType Container)) {
        Write-Error "'$Path' is not a folder. Give the project's folder."
        return
    }
    $shown = [string[]] @('Type', 'Tool', 'Command', 'Category', 'Source', 'Details'; if ($Deep) { 'Path' })
    $display = [Management.Automation.PSMemberInfo[]] [Management.Automation.PSPropertySet]::new('DefaultDisplayPropertySet', $shown)
    $tools = @(Get-FolderTool $Path $Deep | Where-Object { $Category -in 'all', $_.Category, $_.Purpose })
    if (-not $tools) { Write-Warning "No project tools detected in $(Get-FullPath $Path)" }
    $tools | Add-Member MemberSet PSStandardMembers $display -PassThru
}

# For each kind of file, in the order of the results: what returns the commands of such a $File.
$script:ProjectFiles = [ordered] @{
    '^package\.json$' = { Get-PackageTool $File }
    '^setup\.py$' = { New-Tool $File Python install 'python setup.py install' 'Python package setup' -Tool setuptools }
    '^(pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|mypy\.ini|\.flake8)$' = { Get-PythonTool $File }
    '^requirements\.txt$' = { New-Tool $File Python install 'pip install -r requirements.txt' 'Python dependencies' }
    '\.slnx?$' = { New-ToolSet $File DotNet 'Visual Studio solution' (Get-DotNetCommand $File) }
    '\.csproj$' = { New-ToolSet $File DotNet 'C# project' (Get-DotNetCommand $File) }
    '\.(fs|vb)proj$' = { New-ToolSet $File DotNet '.NET project' (Get-DotNetCommand $File) }
    '^(GNU)?makefile$' = { Get-MakeTool $File }
    '^CMakeLists\.txt$' = {
        New-ToolSet $File CMake 'CMake build system' ([ordered] @{
            build = 'cmake -S . -B build && cmake --build build'; configure = 'cmake -B build'; test = 'ctest --test-dir build'
        })
    }
    '^Dockerfile$' = { New-Tool $File Docker build 'docker build -t app .' 'Docker containerization' }
    '^(docker-)?compose\.ya?ml$' = {
        $command = if ($File.Name -eq 'docker-compose.yml') { 'docker-compose up' } else { 'docker compose up' }
        New-Tool $File Docker deploy $command 'Docker Compose orchestration' -Tool docker-compose
    }
    '^go\.mod$' = {
        New-ToolSet $File Go 'Go module' ([ordered] @{
            build = 'go build ./...'; test = 'go test ./...'; lint = 'go vet ./...'; format = 'go fmt ./...'
        })
    }
    '^Cargo\.toml$' = {
        New-ToolSet $File Rust 'Cargo package' ([ordered] @{ build = 'cargo build'; test = 'cargo test'; lint = 'cargo clippy'; format = 'cargo fmt' })
    }
    '^pom\.xml$' = { New-ToolSet $File Java 'Maven project' ([ordered] @{ build = 'mvn package'; test = 'mvn test' }) }
    '^build\.gradle(\.kts)?$' = {
        $gradle = if (Test-Beside $File gradlew) { './gradlew' } else { 'gradle' }
        foreach ($task in 'build', 'test') { New-Tool $File Java $task "$gradle $task" 'Gradle project' -Tool gradle }
    }
    '^Project\.toml$' = { New-Tool $File Julia test "julia --project -e 'using Pkg; Pkg.test()'" 'Julia project' }
}

function Get-FolderTool([string] $Path, [bool] $Deep) {
    $items = @(Get-ChildItem -LiteralPath $Path -Force | Sort-Object Name)
    $files = $items.Where({ -not $_.PSIsContainer })
    foreach ($kind in $script:ProjectFiles.GetEnumerator()) {
        foreach ($File in $files) { if ($File.Name -match $kind.Key) { & $kind.Value } }
    }
    if (-not $Deep) { return }
    $skipped = '^(\..*|node_modules|vendor|venv|target|bin|obj|build|dist|__pycache__)$'
    foreach ($item in $items) {
        $isLink = $item.Attributes -band [IO.FileAttributes]::ReparsePoint
        if ($item.PSIsContainer -and $item.Name -notmatch $skipped -and -not $isLink) { Get-FolderTool $item.FullName $true }
    }
}

# Returns one result. Tool defaults to the command's first word, and Category to the purpose that Name suggests.
# Section is the place within the file.
function New-Tool {
    param(
        [IO.FileInfo] $File, [string] $Type, [string] $Name, [string] $Command, [string] $Details,
        [string] $Tool = (-split $Command)[0], [string] $Section, [string] $Category
    )
    $purpose = Get-ToolPurpose $Name
    if (-not $Category) { $Category = $purpose -replace '^other$', 'build' }
    [pscustomobject] @{
        Type = $Type; Tool = $Tool; Command = $Command; Category = $Category; Source = "$($File.Name) $Section".TrimEnd()
        Details = $Details; Name = $Name; Purpose = $purpose; Path = $File.FullName
    }
}

function New-ToolSet([IO.FileInfo] $File, [string] $Type, [string] $Details, [Collections.IDictionary] $Commands) {
    foreach ($name in $Commands.Keys) { New-Tool $File $Type $name $Commands[$name] $Details }
}

function Get-ToolPurpose([string] $Name) {
    switch -Regex ($Name) {
        'format|fmt|prettier|black' { return 'format' }
        'lint|typecheck|vet|ruff|mypy|flake8' { return 'lint' }
        '(?<!la)test|spec\b|e2e|coverage|^check$' { return 'test' }
        'deploy|publish|release' { return 'deploy' }
        'build|compile|bundle|configure|^all$' { return 'build' }
    }
    'other'
}

function Test-Beside([IO.FileInfo] $File, [string] $Name) {
    [IO.File]::Exists([IO.Path]::Combine($File.DirectoryName, $Name))
}

function ConvertTo-Argument([string] $Text) {
    if ($Text -match '^\w[\w:./-]*\z') { $Text } else { ConvertTo-Literal $Text }
}

function Get-DotNetCommand([IO.FileInfo] $File) {
    $project = ConvertTo-Argument $File.Name
    [ordered] @{ build = "dotnet build $project"; test = "dotnet test $project"; format = "dotnet format $project" }
}

function Get-PackageTool([IO.FileInfo] $File) {
    try {
        $package = Read-Json $File.FullName
    } catch {
        Write-Warning "Skipped $($File.FullName): $($_.Exception.Message)"
        return
    }
    foreach ($script in $package.scripts.PSObject.Properties) {
        $name = $script.Name
        $category = switch -Regex ($name) {
            '(?<!la)test' { 'test'; break }
            'lint' { 'lint'; break }
            'format|prettier' { 'format'; break }
            'deploy|publish|release' { 'deploy'; break }
            default { 'build' }
        }
        New-Tool $File JavaScript $name "npm run $(ConvertTo-Argument $name)" $script.Value -Section "scripts.$name" -Category $category
    }
    $known = ('ESLint', 'eslint', '.'), ('Prettier', 'prettier', '--check .'), ('TypeScript', 'tsc', '--noEmit')
    foreach ($entry in $known) {
        $title, $tool, $arguments = $entry
        $version = $package.devDependencies.$title
        if ($version) { New-Tool $File JavaScript $tool "npx $tool $arguments" "$title $version" -Tool $tool -Section devDependencies }
    }
}

function Get-MakeTool([IO.FileInfo] $File) {
    $targets = foreach ($line in [IO.File]::ReadAllLines($File.FullName)) {
        if ($line -match '^(\w[\w -]*):(?!:*=)') { -split $Matches[1] }
    }
    foreach ($target in $targets | Select-Object -Unique) {
        $category = switch -Regex ($target) {
            '(?<!la)test' { 'test'; break }
            '^(?!.*(clean|deps|install)).*(deploy|release)' { 'deploy'; break }
            default { 'build' }
        }
        New-Tool $File Make $target "make $(ConvertTo-Argument $target)" "Make target: $target" -Section target -Category $category
    }
}

function Get-PythonTool([IO.FileInfo] $File) {
    $text = [IO.File]::ReadAllText($File.FullName)
    $testsElsewhere = -not [IO.Directory]::Exists("$($File.DirectoryName)/tests") -and
        ($text -match '(?m)^testpaths\b' -or $File.Directory.GetFileSystemInfos('test*'))
    $pytest = if ($File.Name -ne 'pyproject.toml' -or $testsElsewhere) { 'pytest' } else { 'pytest tests/' }
    $tools = [ordered] @{
        $pytest = 'test framework'; 'black .' = 'code formatter'; 'mypy .' = 'type checker'
        'ruff check .' = 'linter'; 'flake8' = 'linter'; 'pylint .' = 'linter'
    }
    foreach ($command in $tools.Keys) {
        $tool = (-split $command)[0]
        if ($text -match "(?m)^[ \t]*\[+((?:tool[.:])?$tool)\b") {
            New-Tool $File Python $tool $command "Python $($tools[$command])" -Section $Matches[1]
        }
    }
    if ($text -match '(?m)^\[build-system\]') { New-Tool $File Python build 'python -m build' 'Python package' -Section build-system }
}
