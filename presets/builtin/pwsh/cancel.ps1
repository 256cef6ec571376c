# Ends the event subscriptions, jobs and runspaces' work that a command has started, after
# its timeout. It returns false if some of that goes on.
param([hashtable] $Earlier)

# This is less than Paddock waits.
$deadline = [datetime]::UtcNow.AddSeconds(2)

foreach ($subscriber in @($ExecutionContext.Events.Subscribers)) {
    # A module that was loaded meanwhile may need to tidy up at the exit.
    if ($subscriber -notin $Earlier.Subscribers -and $subscriber.SourceIdentifier -ne 'PowerShell.Exiting') {
        $ExecutionContext.Events.UnsubscribeEvent($subscriber)
    }
}

foreach ($job in Microsoft.PowerShell.Core\Get-Job) {
    if ($job -notin $Earlier.Jobs -and $job -isnot [Management.Automation.PSEventJob] -and $job.State -notin 'Completed', 'Failed', 'Stopped') {
        $job.StopJob()
    }
}

# The public way to stop a runspace's code is to close it, which would lose its variables.
$runningPipeline = [runspace].GetMethod('GetCurrentlyRunningPipeline', [Reflection.BindingFlags] 'Instance, NonPublic')
# A pool needs a moment to begin the next work in its queue, so one quiet look is not enough.
for ($quietLooks = 0; $quietLooks -lt 2; $quietLooks++) {
    foreach ($runspace in Microsoft.PowerShell.Utility\Get-Runspace) {
        if ($runspace -in $Earlier.BusyRunspaces -or $runspace.RunspaceAvailability -ne 'Busy') { continue }
        if ([datetime]::UtcNow -gt $deadline) { return $false }
        $quietLooks = -1
        $pipeline = $runningPipeline.Invoke($runspace, @())
        if ($pipeline) { $pipeline.StopAsync() }
    }
    [Threading.Thread]::Sleep(10)
}
$true
