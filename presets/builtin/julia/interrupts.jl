# Brings Ctrl-C to the running command, and to nothing else.
#
# Julia throws it into whichever task ran last: an earlier command's, the line editor's,
# or one that has finished, which ends Julia. So on Unix the hook takes the signal first.
# Between commands it drops it. During one it wakes a task, which interrupts the code.
# Only if the main thread is too busy for that does Julia get the signal.

# An interrupt is PENDING until the task answers, and OVERDUE once Julia has got it instead.
const DEAF, LISTENING, PENDING, OVERDUE = Cint(0), Cint(1), Cint(2), Cint(3)
const INTERRUPT_STATE = Ptr{Cint}(Libc.calloc(1, sizeof(Cint)))
const SIGINT = 2
const PAUSES, PAUSE_MICROSECONDS = 10, 10_000

listen_for_interrupts(on::Bool) = unsafe_store!(INTERRUPT_STATE, on ? LISTENING : DEAF)

"""
Returns a C function that handles SIGINT. It is in LLVM's language because it runs on
Julia's signal thread, where no Julia code may. That thread raises each SIGINT again, and
acts on it only if its own handler is then called.
"""
function compile_handler(wake::Base.AsyncCondition, julia_handler::Ptr{Cvoid})::Ptr{Cvoid}
    number(value::Any) = string(Int(value))
    state = "i32* inttoptr (i64 $(number(INTERRUPT_STATE)) to i32*)"
    call(address::Ptr, type::String, argument::Any) = "call void inttoptr (i64 $(number(address)) to void ($type)*)($type $(number(argument)))"
    code = """
        define internal void @handle(i32 %signal) {
        start:
            %old = cmpxchg $state, i32 $(number(LISTENING)), i32 $(number(PENDING)) seq_cst seq_cst
            $(call(cglobal(:uv_async_send), "i64", wake.handle))
            %before = extractvalue {i32, i1} %old, 0
            %overdue = icmp eq i32 %before, $(number(OVERDUE))
            br i1 %overdue, label %pass, label %look
        look:
            %waited = phi i32 [0, %start], [%longer, %pause]
            %now = load atomic i32, $state seq_cst, align 4
            %pending = icmp eq i32 %now, $(number(PENDING))
            br i1 %pending, label %unanswered, label %done
        unanswered:
            %busy = icmp eq i32 %waited, $(number(PAUSES))
            br i1 %busy, label %pass, label %pause
        pause:
            $(call(cglobal(:usleep), "i32", PAUSE_MICROSECONDS))
            %longer = add i32 %waited, 1
            br label %look
        pass:
            %passed = cmpxchg $state, i32 $(number(PENDING)), i32 $(number(OVERDUE)) seq_cst seq_cst
            $(call(julia_handler, "i32", SIGINT))
            br label %done
        done:
            ret void
        }
        define i64 @address() {
            ret i64 ptrtoint (void (i32)* @handle to i64)
        }
        """
    # This module is interpreted, and llvmcall needs the compiler.
    address = Core.eval(Module(), :(() -> Core.Intrinsics.llvmcall($((code, "address")), UInt64, Tuple{})))
    Ptr{Cvoid}(Base.invokelatest(address))
end

"Interrupts the back end if it is inside a command's code. It shares this task's thread, so it is not running."
function interrupt_code()
    unsafe_load(INTERRUPT_STATE) == OVERDUE && listen_for_interrupts(true)
    unsafe_load(INTERRUPT_STATE) == PENDING || return
    backend = Base.active_repl_backend
    task = backend.backend_task
    evaluating = backend.in_eval && task.queue !== backend.repl_channel.cond_take.waitq
    evaluating || return
    listen_for_interrupts(true)
    task.queue === nothing || Base.list_deletefirst!(task.queue, task)
    # At once, since a write that completed meanwhile would wake it a second time.
    schedule(current_task())
    Base.throwto(task, InterruptException())
end

function relay_interrupts(wake::Base.AsyncCondition)
    while true
        try
            interrupt_code()
            wait(wake)
        catch problem
            problem isa InterruptException || rethrow()
            # Julia got the signal after all, and has thrown it here.
            unsafe_load(INTERRUPT_STATE) == DEAF || unsafe_store!(INTERRUPT_STATE, PENDING)
        end
    end
end

"Throws if a start-up file has removed Julia's own handler, which nothing can bring back."
function take_interrupts()
    Base.exit_on_sigint(false)
    Sys.iswindows() && return
    SIG_IGN = Ptr{Cvoid}(1)
    julia_handler = ccall(:signal, Ptr{Cvoid}, (Cint, Ptr{Cvoid}), SIGINT, SIG_IGN)
    (julia_handler == C_NULL || julia_handler == SIG_IGN) && error("Ctrl-C has been turned off")
    wake = Base.AsyncCondition()
    ccall(:uv_unref, Cvoid, (Ptr{Cvoid},), wake.handle)
    @async relay_interrupts(wake)
    ccall(:signal, Ptr{Cvoid}, (Cint, Ptr{Cvoid}), SIGINT, compile_handler(wake, julia_handler))
end
