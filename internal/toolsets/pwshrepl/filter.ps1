# Prints the lines of stdin that match a .NET regular expression.
param([string] $Pattern)

$utf8 = [Text.UTF8Encoding]::new($false)
$reader = [IO.StreamReader]::new([Console]::OpenStandardInput(), $utf8)
$writer = [IO.StreamWriter]::new([Console]::OpenStandardOutput(), $utf8)
try {
    $regex = [regex]::new($Pattern)
    while ($null -ne ($line = $reader.ReadLine())) { if ($regex.IsMatch($line)) { $writer.WriteLine($line) } }
} catch {
    $writer.WriteLine($_.Exception.GetBaseException().Message)
    exit 1
} finally {
    $writer.Flush()
}
