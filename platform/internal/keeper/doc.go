// Package keeper is the root process of every tree. It starts one program,
// reaps whatever descends from it, and ends them all if its owner dies. On
// Windows a job object does that, and the keeper is the owner's hand inside the
// tree's console, which only a process attached to it can query or signal.
//
// On Unix a program whose attributes differ much from the keeper's is started by way
// of a launcher (launcher_unix.go).
//
// Only Linux can start a program's own binary once an upgrade has replaced its file. Elsewhere
// a daemon that goes on serving gets keepers of the new build, so a keeper must understand
// every message that an earlier release sends, and answer it as that release expects.
//
// A keeper is the owner's own binary, started under the name in Name, and it
// runs from this package's init function, so a program that imports platform
// needs no set-up. Go initialises packages as soon as their imports are ready.
// By importing none of fmt, reflect and strings, this one runs before nearly
// all the others, which saves each session most of the binary's start time and
// memory. (On macOS it needs x/sys/unix, and so runs later.)
package keeper

// Name is the argv[0] that makes the binary a keeper.
const Name = "paddock-keeper"
