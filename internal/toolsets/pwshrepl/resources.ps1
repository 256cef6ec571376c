# Writes one page of Markdown about the modules that a session starts with, from their manifests and help.
param([string] $Page, [string] $Name, [string[]] $Modules, [string[]] $OwnModules)

function Get-CommandName([psmoduleinfo] $Module) { @($Module.ExportedFunctions.Keys) + @($Module.ExportedCmdlets.Keys) | Sort-Object }

function Get-CommandHelp([psmoduleinfo] $Module, [string] $Command) { Get-Help "$($Module.Name)\$Command" -Full -ErrorAction Ignore }

# For a command without help, the synopsis is its syntax, and Get-Help makes up the rest.
function Get-Synopsis([psobject] $Help) { if ($Help.PSObject.TypeNames -notcontains 'ExtendedCmdletHelpInfo') { "$($Help.Synopsis)".Trim() -replace '\s+', ' ' } }

function Get-Paragraph([object] $Parts) { ($Parts.Text -join "`n").Trim() }

function Get-Link([psmoduleinfo] $Module) {
    $key = [uri]::EscapeDataString($Module.Name.ToLowerInvariant())
    "- pwsh_mcp://modules/$key has a line for each command.`n- pwsh_mcp://functions/$key has their parameters.`n- pwsh_mcp://examples/$key has examples."
}

# Each of the pages returns its paragraphs.
function Get-ListPage([psmoduleinfo[]] $Loaded) {
    '# PowerShell Modules'
    foreach ($module in $Loaded) {
        "## $($module.Name) v$($module.Version)"
        $module.Description
        "**Functions:** $(@(Get-CommandName $module).Count)"
        Get-Link $module
    }
    '## Guides'
    "- pwsh_mcp://mode-callback explains mode and kwargs.`n- pwsh_mcp://workflows has recipes."
}

function Get-OverviewPage([psmoduleinfo] $Module) {
    "# $($Module.Name) v$($Module.Version)"
    $Module.Description
    '## Functions'
    @(foreach ($command in Get-CommandName $Module) { (@("- **$command**") + @(Get-Synopsis (Get-CommandHelp $Module $command))) -join ' - ' }) -join "`n"
    '## Resources'
    Get-Link $Module
    if ($Module.ReleaseNotes) { '## Release Notes', $Module.ReleaseNotes }
}

function Get-FunctionsPage([psmoduleinfo] $Module) {
    "# $($Module.Name) Functions"
    foreach ($command in Get-CommandName $Module) {
        $help = Get-CommandHelp $Module $command
        "## $command"
        if (Get-Synopsis $help) { "**Synopsis:** $(Get-Synopsis $help)" }
        if ($help.Description) { '**Description:**', (Get-Paragraph $help.Description) }
        $forms = foreach ($set in $Module.ExportedCommands[$command].ParameterSets) { "$command $set" -replace ' \[<CommonParameters>\]' }
        '**Syntax:**', ((@('```powershell') + $forms + '```') -join "`n")
        $lines = foreach ($parameter in $help.Parameters.Parameter) {
            "- **-$($parameter.Name)** <$($parameter.Type.Name)> $((Get-Paragraph $parameter.Description) -replace '\s+', ' ')".TrimEnd()
        }
        if ($lines) { '**Parameters:**', ($lines -join "`n") }
    }
}

function Get-ExamplesPage([psmoduleinfo] $Module) {
    "# $($Module.Name) Examples"
    $paragraphs = foreach ($command in Get-CommandName $Module) {
        $examples = (Get-CommandHelp $Module $command).Examples.Example
        if ($examples) { "## $command" }
        foreach ($example in $examples) {
            "**$($example.Title.Trim('- '.ToCharArray()))**"
            ('```powershell', $example.Code, '```') -join "`n"
            Get-Paragraph $example.Remarks
        }
    }
    if ($paragraphs) { $paragraphs } else { 'Its help has no examples.' }
}

# These take seconds to load, so only a page about them does that.
$wanted = @($OwnModules | Where-Object { $Page -eq 'List' -or $_ -eq $Name })
foreach ($module in $wanted + $Modules) {
    # A module that fails has no page. A session's first reply says what is wrong with it.
    try { Import-Module $module -Global -DisableNameChecking -ErrorAction Stop *> $null } catch { continue }
}
$loaded = @(Get-Module | Sort-Object Name)
$chosen = $loaded | Where-Object Name -EQ $Name | Select-Object -First 1
$paragraphs = if ($Page -eq 'List') { Get-ListPage $loaded }
elseif ($chosen) { & "Get-${Page}Page" $chosen }
else { "# Module Not Found: $Name", 'pwsh_mcp://modules lists the modules.' }

$writer = [IO.StreamWriter]::new([Console]::OpenStandardOutput(), [Text.UTF8Encoding]::new($false))
$writer.Write((@($paragraphs | Where-Object { $_ }) -join "`n`n") + "`n")
$writer.Flush()
