package logstore

import "slices"

// unlock releases the lock after a write. It then does what must not happen under the lock:
// it closes and deletes the files that the store has finished with, and reports any change
// in disk use.
func (l *Log) unlock() {
	if l.store.cleanupDue {
		l.store.cleanupDue = false
		l.mu.Unlock()
		l.cleanUp()
		l.mu.Lock()
	}
	delta := l.store.disk() - l.reported
	l.reported += delta
	l.mu.Unlock()
	if delta != 0 && l.grew != nil {
		l.grew(delta)
	}
}

// cleanUp closes released files and deletes obsolete segments and pictures. Either can be slow: a virus
// scanner reads a file as it is closed, and a large file takes time to free.
//
// Segments go oldest first, so that those on disk never have a gap. One that cannot be
// deleted (on Windows, while it is being read) waits for a later call.
func (l *Log) cleanUp() {
	l.cleanupMu.Lock()
	defer l.cleanupMu.Unlock()

	l.mu.Lock()
	files, obsolete := l.store.released, slices.Clone(l.store.obsolete)
	pictures := slices.Clone(l.store.obsoletePictures)
	l.store.released = nil
	l.mu.Unlock()

	for _, file := range files {
		file.Close()
	}
	deleted := 0
	for deleted < len(obsolete) && obsolete[deleted].remove() {
		deleted++
	}
	tried := len(pictures)
	pictures = slices.DeleteFunc(pictures, func(p Picture) bool { return removeFile(p.Path) })

	l.mu.Lock()
	l.store.obsoletePictures = slices.Replace(l.store.obsoletePictures, 0, tried, pictures...)
	l.store.obsolete = slices.Delete(l.store.obsolete, 0, deleted)
	l.mu.Unlock()
}
