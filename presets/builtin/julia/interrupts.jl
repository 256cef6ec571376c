# Brings Ctrl-C to the running command, and to nothing else.
#
# Julia throws it into whichever task ran last: an earlier command's, the line editor's,
# or one that has finished, which ends Julia. So on Unix the hook takes the signal first.
# Between commands it drops it. During one it wakes a task, which interrupts the code.
# Only if the main thread is too busy for that does Julia get the signal.

# An interrupt is PENDING until the task answers, and OVERDUE once Julia has got it instead.
const DEAF, LISTENING, PENDING, OVERDUE = Cint(0), Cint(1), Cint(2), Cint(3)
interrupt_state::Ptr{Cint} = C_NULL
global interrupt_wake::Base.AsyncCondition
const SIGINT = 2
const PAUSES, PAUSE_MICROSECONDS = 10, 10_000

listen_for_interrupts(on::Bool) = unsafe_store!(interrupt_state, on ? LISTENING : DEAF)

"""
A C function that handles SIGINT. It is in LLVM's language because it runs on Julia's signal
thread, where no Julia code may. That thread raises each SIGINT again, and acts on it only if
its own handler is then called. The code is cached, so `paddock_connect` gives it the addresses of
this process, and returns the handler's.
"""
const HANDLER = """
    @paddock_state = internal global i64 0
    @paddock_wake = internal global i64 0
    @paddock_send = internal global i64 0
    @paddock_sleep = internal global i64 0
    @paddock_julia = internal global i64 0

    define internal void @paddock_handle(i32 %signal) {
    start:
        %state_address = load volatile i64, i64* @paddock_state
        %state = inttoptr i64 %state_address to i32*
        %old = cmpxchg i32* %state, i32 $(string(Int(LISTENING))), i32 $(string(Int(PENDING))) seq_cst seq_cst
        %wake = load volatile i64, i64* @paddock_wake
        %send_address = load volatile i64, i64* @paddock_send
        %send = inttoptr i64 %send_address to void (i64)*
        call void %send(i64 %wake)
        %before = extractvalue {i32, i1} %old, 0
        %overdue = icmp eq i32 %before, $(string(Int(OVERDUE)))
        br i1 %overdue, label %pass, label %look
    look:
        %waited = phi i32 [0, %start], [%longer, %pause]
        %now = load atomic i32, i32* %state seq_cst, align 4
        %pending = icmp eq i32 %now, $(string(Int(PENDING)))
        br i1 %pending, label %unanswered, label %done
    unanswered:
        %busy = icmp eq i32 %waited, $(string(PAUSES))
        br i1 %busy, label %pass, label %pause
    pause:
        %sleep_address = load volatile i64, i64* @paddock_sleep
        %sleep = inttoptr i64 %sleep_address to void (i32)*
        call void %sleep(i32 $(string(PAUSE_MICROSECONDS)))
        %longer = add i32 %waited, 1
        br label %look
    pass:
        %passed = cmpxchg i32* %state, i32 $(string(Int(PENDING))), i32 $(string(Int(OVERDUE))) seq_cst seq_cst
        %julia_address = load volatile i64, i64* @paddock_julia
        %julia = inttoptr i64 %julia_address to void (i32)*
        call void %julia(i32 %signal)
        br label %done
    done:
        ret void
    }

    define i64 @paddock_connect(i64 %state, i64 %wake, i64 %send, i64 %sleep, i64 %julia) {
        store volatile i64 %state, i64* @paddock_state
        store volatile i64 %wake, i64* @paddock_wake
        store volatile i64 %send, i64* @paddock_send
        store volatile i64 %sleep, i64* @paddock_sleep
        store volatile i64 %julia, i64* @paddock_julia
        ret i64 ptrtoint (void (i32)* @paddock_handle to i64)
    }
    """

"llvmcall needs the compiler, also where the rest of the hook is interpreted."
module Native
Base.Experimental.@compiler_options infer = true
@eval $(Expr(:meta, :compile, 1)) # That macro can only turn the compiler off.
import ..HANDLER
@eval @noinline connect(state::Int64, wake::Int64, send::Int64, sleep::Int64, julia::Int64) =
    Core.Intrinsics.llvmcall($((HANDLER, "paddock_connect")), Int64, NTuple{5,Int64}, state, wake, send, sleep, julia)
end

"Interrupts the back end if it is inside a command's code. It shares this task's thread, so it is not running."
function interrupt_code()
    unsafe_load(interrupt_state) == OVERDUE && listen_for_interrupts(true)
    unsafe_load(interrupt_state) == PENDING || return
    backend = Base.active_repl_backend
    task = backend.backend_task
    evaluating = (backend.in_eval || showing_result) && task.queue !== backend.repl_channel.cond_take.waitq
    evaluating || return
    listen_for_interrupts(true)
    task.queue === nothing || Base.list_deletefirst!(task.queue, task)
    # At once, since a write that completed meanwhile would wake it a second time.
    schedule(current_task())
    Base.throwto(task, InterruptException())
end

function relay_interrupts()
    while true
        try
            interrupt_code()
            wait(interrupt_wake)
        catch problem
            problem isa InterruptException || rethrow()
            # Julia got the signal after all, and has thrown it here.
            unsafe_load(interrupt_state) == DEAF || unsafe_store!(interrupt_state, PENDING)
        end
    end
end

"Throws if a start-up file has removed Julia's own handler, which nothing can bring back."
function take_interrupts()
    global interrupt_state = Ptr{Cint}(Libc.calloc(1, sizeof(Cint)))
    Base.exit_on_sigint(false)
    Sys.iswindows() && return
    SIG_IGN = Ptr{Cvoid}(1)
    julia_handler = ccall(:signal, Ptr{Cvoid}, (Cint, Ptr{Cvoid}), SIGINT, SIG_IGN)
    (julia_handler == C_NULL || julia_handler == SIG_IGN) && error("Ctrl-C has been turned off")
    wake = Base.AsyncCondition()
    ccall(:uv_unref, Cvoid, (Ptr{Cvoid},), wake.handle)
    global interrupt_wake = wake
    schedule(Task(relay_interrupts))
    handler = Native.connect(Int64(interrupt_state), Int64(wake.handle), Int64(cglobal(:uv_async_send)), Int64(cglobal(:usleep)), Int64(julia_handler))
    ccall(:signal, Ptr{Cvoid}, (Cint, Ptr{Cvoid}), SIGINT, Ptr{Cvoid}(handler))
end
