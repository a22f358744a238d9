# Runs a Check's command in Windows PowerShell 5.1 or PowerShell 7, and exits with 0 only if it succeeded.
# Codex's sandbox may allow only the constrained language, which has no calls into .NET.
try { [Console]::OutputEncoding = [Text.Encoding]::UTF8 } catch {}
$ProgressPreference = 'SilentlyContinue'
$checkSucceeded = $false
$global:LASTEXITCODE = 0
try {
    if (-not $env:ORCHESTRATOR_COMMAND) { throw 'The command did not reach PowerShell.' }
    Set-Location -LiteralPath $env:ORCHESTRATOR_FOLDER -ErrorAction Stop

    # The command's own output begins after this byte.
    Write-Host ([char]30)
    Invoke-Expression ($env:ORCHESTRATOR_COMMAND + "`n`n" + '$checkSucceeded = $?')
} catch {
    # Outside a try block, a script would go on after a program that does not exist.
    Write-Host "$_"
}
if ($global:LASTEXITCODE) { exit $global:LASTEXITCODE }
if ($checkSucceeded) { exit 0 }
exit 1
