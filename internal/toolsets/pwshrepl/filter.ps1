# Prints the lines of a file that match a .NET regular expression. Without a file it only checks the expression.
param([string] $Pattern, [string] $Path)

$utf8 = [Text.UTF8Encoding]::new($false)
$writer = [IO.StreamWriter]::new([Console]::OpenStandardOutput(), $utf8)
try {
    $regex = [regex]::new($Pattern)
    if (-not $Path) { return }
    foreach ($line in [IO.File]::ReadLines($Path, $utf8)) { if ($regex.IsMatch($line)) { $writer.WriteLine($line) } }
} catch {
    $writer.WriteLine($_.Exception.GetBaseException().Message)
    exit 1
} finally {
    $writer.Flush()
}
