# Ends the tasks and timers that a command has started, after its timeout.
#
# The loops here are interpreted. Passing a function to filter or any would compile
# them, which takes much of the time that Paddock allows.

"Cancelled tasks must end within this many rounds, which take less time than Paddock waits."
const ROUNDS, ROUND_SECONDS = 50, 0.02

"Returns the live tasks, with those that wait for a timer or a thread before they start."
function all_tasks()::Vector{Any}
    tasks = ccall(:jl_live_tasks, Vector{Any}, ())
    for timer in waiting_timers()
        task = timer.cond.waitq.head
        task isa Task && push!(tasks, task)
    end
    for pool in Base.Partr.heaps, heap in pool, i in 1:heap.ntasks
        isassigned(heap.tasks, i) && push!(tasks, heap.tasks[i])
    end
    tasks
end

function waiting_timers()::Vector{Any}
    timers = Any[]
    handles = @lock Base.preserve_handle_lock copy(Base.uvhandles.ht)
    for i in 1:length(handles)
        isassigned(handles, i) && handles[i] isa Timer && push!(timers, handles[i])
    end
    timers
end

@static if isdefined(Base, :ScopedValues)
    # A task inherits the scope of the code that makes it, and so this value.
    const COMMAND = Base.ScopedValues.ScopedValue{Any}()
    const KeyValue = Core.OptimizedGenerics.KeyValue
    newest_command::Int = 0

    "Runs in the back end as a command starts."
    function follow_tasks()
        global newest_command += 1
        # Scope's own constructor takes ten times as long to compile.
        values = KeyValue.set(Base.ScopedValues.ScopeStorage, nothing, COMMAND, newest_command)
        setfield!(current_task(), :scope, Base.ScopedValues.Scope(values))
    end

    function started_by_command(task::Task)::Bool
        scope = getfield(task, :scope)
        scope isa Base.ScopedValues.Scope && KeyValue.get(scope.values, COMMAND) === (newest_command,)
    end
else
    # Before Julia 1.11 a task inherits nothing that would tell, so every new one counts.
    earlier_tasks::Vector{Any} = Any[]
    follow_tasks() = global earlier_tasks = all_tasks()
    started_by_command(task::Task)::Bool = !any(earlier -> earlier === task, earlier_tasks)
end

function is_run_queue(queue::Any)::Bool
    for thread in 1:Threads.maxthreadid()
        Base.workqueue_for(thread).queue === queue && return true
    end
    false
end

function interrupt_task(task::Task)
    for timer in waiting_timers()
        timer.cond.waitq.head === task && !istaskstarted(task) && return close(timer)
    end
    Base.iolock_begin() # This keeps the event loop from waking the task meanwhile.
    try
        queue = task.queue
        if queue === nothing || is_run_queue(queue)
            # It runs or is about to, perhaps on another thread. It will throw when it next resumes.
            istaskdone(task) || setfield!(task, :_isexception, true)
        else
            schedule(task, InterruptException(); error = true)
        end
    finally
        Base.iolock_end()
    end
end

"Returns false if a task of the newest command goes on: it never yields, or it catches every interrupt."
function cancel_tasks()::Bool
    for _ in 1:ROUNDS
        yield() # A task that is scheduled on this thread can be found once it has started.
        over = true
        for task in all_tasks()
            (istaskdone(task) || task === current_task() || task === Base.active_repl_backend.backend_task) && continue
            started_by_command(task) || continue
            over = false
            interrupt_task(task)
        end
        over && return true
        sleep(ROUND_SECONDS)
    end
    false
end
