# Returns, by name, what the module adds to the digest's patterns so that scripts written for pwsh-repl
# get the same results. The digest must tell one tool's lines from every other's, so its expressions
# are strict. A script names the tool, so these forms are lenient, and are tried before the digest's.
#
# Each entry has the category, the groups that come first, and the form. A form starts at the start of a
# line, and also captures the groups that the digest's expression would have captured there.

$any = '.*?'
$indent = '(?>[ \t]*)'
$end = '\r?$'
$rest = '[^\r\n]+'
$message = "[ \t]*(?<message>$rest)"
$drive = '(?:[A-Za-z]:)?'
# A path may hold spaces if it starts the line. After a label or a time, it is one word.
$file = "$indent(?:\d+>)?(?:(?<file>$drive[^\s:|>\[#][^:|>`"\n]*?)|.*?[ \t:|>'`"](?<file>$drive[^\s:|>'`"]+))"
$colons = ':(?<line>\d+):(?<col>\d+)'
$brackets = '\((?<line>\d+),(?<col>\d+)\)'
$origin = "(?:$indent(?:\d+>)?(?<file>\S.*?)(?:\((?<line>\d+)(?:,(?<col>\d+))?[\d,-]*\))? ?: |$any)"
$flagged = "(?<message>.+?(?: \[(?<code>-[Wf][^\]\n]+)\])?)$end"
$cmake = "(?: \(\w+\))? at (?<file>.+?):(?<line>\d+) *\((?<command>(?<function>\w+))\):(?:\s*(?<message>$rest))?"
$place = 'file line col'

@{
    'GCC-Error'         = 'error', "$place message", "$file${colons}: *(?<severity>error): *$flagged"
    'GCC-Warning'       = 'warning', "$place message", "$file${colons}: *(?<severity>warning): *$flagged"
    'Clang-Error'       = 'error', "$place message", "$file${colons}: *(?<severity>error): *$flagged"
    'CMake-Error'       = 'error', 'file line function message', "${any}CMake (?<severity>Error)$cmake"
    'CMake-Warning'     = 'warning', 'file line function message', "${any}CMake (?:Deprecation )?(?<severity>Warning)$cmake"
    'Make-Error'        = 'error', 'message',
        "${any}make(?:\[\d+\])?: *\*{3} *(?=\[(?:(?<file>[^:\n]+):(?<line>\d+): )?.*\] Error (?<code>\d+)|)$message"
    'Linker-Error'      = 'error', 'file line symbol',
        "${file}:(?<line>\d+): *(?<message>undefined reference to *[``'\u2018](?<symbol>[^'\u2019(\r\n]+)[^'\u2019\r\n]*['\u2019]?)"
    'Ninja-Error'       = 'error', 'message', "${any}ninja: *error:$message"
    'Maven-Error'       = 'error', 'message',
        "$any\[(?<severity>ERROR)\] *(?=(?<file>\S.*?):\[(?<line>\d+)(?:,(?<col>\d+))?\] |\S)$message"
    'Gradle-Error'      = 'error', 'severity message', "$any(?<severity>ERROR|FAILURE):$message"
    'Rustc-Error'       = 'error', 'code message',
        "(?:(?<file>\S.*?\.rs)${colons}: |$any)(?<severity>error)(?:\[(?<code>E\d+)\])?:$message"
    'Cargo-Error'       = 'error', "message $place", "$any(?<severity>error)(?:\[\w+\])?: *(?<message>.+?)\s*--> *(?<file>.+?)$colons"
    'Go-Error'          = 'error', "$place message", "$file(?<!\d)${colons}:$message"
    'Docker'            = 'error', 'stage message', "${any}ERROR +\[(?<stage>[^\]\n]*/\d*)\]$message"
    'GitHub-Actions'    = 'error', 'message', "(?!::|.*##\[)${any}Error:$message"

    'MSBuild-Error'     = 'error', "$place code message", "$file${brackets}: *(?<severity>error) *(?<code>[A-Z]+\d+):$message"
    'MSBuild-Warning'   = 'warning', "$place code message", "$file${brackets}: *(?<severity>warning) *(?<code>[A-Z]+\d+):$message"
    'Roslyn-Analyzer'   = 'lint', "$place severity code message", "$file${brackets}: *(?<severity>error|warning) *(?<code>CA\d+):$message"
    'StyleCop'          = 'lint', "$place code message", "$file${brackets}: *(?<severity>warning) *(?<code>SA\d+):$message"
    'NuGet-Error'       = 'error', 'code message', "$origin(?<severity>error) *(?<code>NU\d+):$message"
    'DotNet-SDK'        = 'error', 'code message', "$origin(?<severity>error|warning) *NETSDK(?<code>\d+) ?:$message"
    'DotNet-Exception'  = 'error', 'exception message', "$any(?<![\w.])(?<exception>\w[\w.]*Exception):$message"
    'NUnit-Fail'        = 'test', 'test duration', "${any}Failed +(?<test>\S.*?) *\[(?<duration>\d[\d.]*) ?s\]"
    'xUnit-Fail'        = 'test', 'test', "$any\[FAIL\] +(?<test>\w[\w.]*)"
    'MSTest-Fail'       = 'test', 'test', "${any}Failed +(?!to )(?<test>(?>\w[\w.]*))(?! [^(\[\n].*s\]$end)"
    'PowerShell-Error'  = 'error', $place, "$any\bAt +(?!line:)(?<file>.+?):(?<line>\d+) +char:(?<col>\d+)"

    'Git-Status'        = 'info', 'index worktree file', "(?!  )(?<index>[ !?ACDMRTU])(?<worktree>[ !?ACDMRTU])[ \t]+(?<file>$rest)"
    'Git-StatusVerbose' = 'info', 'status file',
        "$any(?<status>(?:both )?(?:deleted|modified)|new file):[ \t]+(?<file>.+?)(?: \((?:new commits|\w+ content).*)?$end"
    'Git-Conflict'      = 'error', '', "(?:(?<file>[^:\n]+):(?<line>\d+):|[ +-]*)(?<marker><{7}|={7}|>{7})(?: $message)?$end"
    'Git-MergeConflict' = 'error', 'type file', "${any}CONFLICT +\((?<type>[^)\n]+)\): +(?<message>Merge conflict in +(?<file>$rest))"

    'ESLint'            = 'lint', "$place severity message rule",
        "$file${colons}: *(?<severity>error|warning): *(?<message>.+?)(?: +\[(?<rule>[\w@/-]+)\])?$end"
    'Stylelint'         = 'lint', "$place severity message rule",
        "$file(?<=\S)\s+(?<line>\d+):(?<col>\d+) +(?<severity>[\u2716\u26a0]) +(?<message>.+?) +(?<rule>[\w@/-]+) *$end"
    'TypeScript'        = 'error', "$place code message",
        "(?:$file(?:${brackets}:|$colons -) *)?(?<severity>error|warning) *TS(?<code>\d+):$message"
    'Prettier'          = 'format', 'file', "(?:\[(?<severity>warn)\])?$indent(?<file>$drive[^\s:]*\.[A-Za-z]\w*)(?: \d+ms.*)?$end"
    'Biome'             = 'lint', "$place severity code message", "$file$colons +(?<severity>parse|lint/\w+) +(?<code>\w+/[\w/]+) +$message"
    'Vite'              = 'build', 'severity message',
        "(?:\[(?:plugin[: ])?(?<code>vite:[\w-]+)\])?$any(?<severity>error|warning):$message"
    'Webpack'           = 'build', "$place message",
        "$any(?<severity>ERROR) in (?<file>$drive[^\s(:]+)(?:${brackets}:?|[ :](?<line>\d+):(?<col>\d+)[\d:-]*)?(?:\s*(?<message>$rest))?"
    'Jest-Error'        = 'test', 'test message', "$any\u25cf +(?<test>$rest)(?:\s*\n +(?<message>[^\s\u25cf][^\r\n]*))?"
    'NodeStackTrace'    = 'error', "function $place", "$any\bat +(?<function>[^\s(][^(\n]*?) +\((?<file>.+)$colons\)"

    'Pytest-Fail'       = 'test', 'test reason',
        "${any}FAILED +(?<test>(?:(?<file>[^\s:]+\.py)|\S)[^\s\[]*(?:\[.*?\])?) +- *(?<reason>$rest)"
    'Unittest-Fail'     = 'test', 'test class', "(?:${any}FAIL|ERROR): +(?<test>\S+) +\((?<class>\w[\w.]*)\)"
    'PythonTraceback'   = 'error', 'file line function', "${any}File `"(?<file>[^`"\n]+)`", +line +(?<line>\d+), +in +(?<function>\S+)"
    'PythonException'   = 'error', 'exception message',
        "$any(?<![\w.])(?:(?:[\w.]*\.)?(?<exception>\w+Error)|(?<exception>[\w.]*Exception)):$message"
    'Mypy'              = 'lint', 'file line severity message',
        "${file}:(?<line>\d+)(?::(?<col>\d+))?: *(?<severity>error|note|warning): *(?<message>.+?(?:  \[(?<code>[a-z-]+)\])?)$end"
    'Flake8'            = 'lint', "$place code message", "$file${colons}: *(?<code>[A-Z]{1,3}\d+) +$message"
    'Ruff'              = 'lint', "$place code message", "$file${colons}: *(?<code>[A-Z]+\d+) +$message"
    'Pylint'            = 'lint', "$place code message rule",
        "$file${colons}: *(?<code>(?<severity>[A-Z])\d+): *(?<message>.+) \((?<rule>\w[\w-]*)\)"
    'Black'             = 'format', 'file', "$any(?<message>would reformat) +(?<file>$rest)"
    'Coverage'          = 'info', 'file statements missing coverage',
        "$file(?<=\S)[ \t]+(?<statements>\d+)[ \t]+(?<missing>\d+)(?: +\d+ +\d+)?[ \t]+(?<coverage>\d+(?:\.\d+)?)%"
}
