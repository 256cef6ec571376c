using System;
using System.Management.Automation;
using System.Management.Automation.Runspaces;
using System.Threading.Tasks;

namespace LoraxMod
{
    // PowerShell cannot interrupt a .NET method, so whatever may block runs on another thread.
    static class Interruptible
    {
        const int PollMilliseconds = 50;

        // Returns what work returns. Throws PipelineStoppedException at Ctrl-C, and leaves work running.
        public static T Run<T>(Func<T> work)
        {
            Task<T> task = Task.Factory.StartNew(work, TaskCreationOptions.LongRunning);
            while (Task.WaitAny(new Task[] { task }, PollMilliseconds) < 0) ThrowIfStopping();
            // On Unix Ctrl-C reaches paddock-syntax too, and its end is then no error to report.
            if (task.IsFaulted) ThrowIfStopping();
            return task.GetAwaiter().GetResult();
        }

        // No script starts in a pipeline that is stopping.
        static void ThrowIfStopping()
        {
            if (Runspace.DefaultRunspace != null) ScriptBlock.Create("$null").Invoke();
        }
    }
}
