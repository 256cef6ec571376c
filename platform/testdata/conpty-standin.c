/* A stand-in for Microsoft's conpty.dll, which cannot work under Wine. It forwards
 * to kernel32, and prints each call. .ci/wine-test builds it three times: as it
 * is, as a DEPENDENCY that is no conpty.dll, and as a DEPENDENT of that. */
#define _WIN32_WINNT 0x0A00
#define NTDDI_VERSION 0x0A000006
#include <stdio.h>
#include <windows.h>

#define SAY(...) (printf("stand-in: " __VA_ARGS__), fflush(stdout))

#ifdef DEPENDENCY

__declspec(dllexport) void Needed(void) {}

#else

__declspec(dllimport) void Needed(void);

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, LPVOID reserved)
{
#ifdef DEPENDENT
    Needed();
#endif
    if (reason == DLL_PROCESS_ATTACH)
        SAY("loaded\n");
    return TRUE;
}

__declspec(dllexport) HRESULT WINAPI ConptyCreatePseudoConsole(COORD size, HANDLE in, HANDLE out, DWORD flags, HPCON *console)
{
    SAY("create %dx%d\n", size.X, size.Y);
    return CreatePseudoConsole(size, in, out, flags, console);
}

__declspec(dllexport) HRESULT WINAPI ConptyResizePseudoConsole(HPCON console, COORD size)
{
    SAY("resize %dx%d\n", size.X, size.Y);
    return ResizePseudoConsole(console, size);
}

__declspec(dllexport) void WINAPI ConptyClosePseudoConsole(HPCON console)
{
    SAY("close\n");
    ClosePseudoConsole(console);
}

#endif
