//go:build unix

package trace

import (
	"encoding/binary"
	"io"

	"github.com/paddock/paddock/platform/internal/proc"
)

// A Query asks a keeper for its tree's members. If REPL is not 0, the keeper also begins
// the scope in the member with that pid.
type Query struct {
	REPL  int64
	Scope uint64
}

// The first byte of a message to the keeper.
const (
	// askIDs is all that the first release sends. The answer is a count, and that many idRows.
	askIDs = iota
	// askRows comes before a Query.
	askRows
)

type idRow struct {
	PID   uint32
	Start uint64
}

// A censusRow is what an owner needs of a member to signal it, and to take over its tracing.
// The answer to a Query is a count, and then that many rows.
type censusRow struct {
	PID                  int64
	Start, Unique, Scope uint64
	Version              uint32
}

// Census sends a query, and returns the live members, parents first. Each has its ID,
// Unique, Version and Scope.
func Census(keeper io.ReadWriter, query Query) ([]Member, error) {
	message, _ := binary.Append([]byte{askRows}, binary.LittleEndian, query) // Its size is fixed, so this cannot fail.
	if _, err := keeper.Write(message); err != nil {
		return nil, err
	}
	var count uint32
	if err := binary.Read(keeper, binary.LittleEndian, &count); err != nil {
		return nil, err
	}
	rows := make([]censusRow, count)
	if err := binary.Read(keeper, binary.LittleEndian, rows); err != nil {
		return nil, err
	}
	members := make([]Member, count)
	for i, row := range rows {
		m := &members[i]
		m.ID = proc.ID{PID: int(row.PID), Start: row.Start}
		m.Unique, m.Version, m.Scope = row.Unique, row.Version, row.Scope
	}
	return members, nil
}

// ServeCensus answers queries until the owner has gone.
func ServeCensus(owner io.ReadWriter, answer func(Query) []Member) {
	for {
		if serveQuery(owner, answer) != nil {
			return
		}
	}
}

func serveQuery(owner io.ReadWriter, answer func(Query) []Member) error {
	var kind byte
	if err := binary.Read(owner, binary.LittleEndian, &kind); err != nil {
		return err
	}
	if kind == askIDs {
		return writeRows(owner, answer(Query{}), func(m Member) idRow { return idRow{uint32(m.PID), m.Start} })
	}
	var query Query
	if err := binary.Read(owner, binary.LittleEndian, &query); err != nil {
		return err
	}
	return writeRows(owner, answer(query), func(m Member) censusRow {
		return censusRow{PID: int64(m.PID), Start: m.Start, Unique: m.Unique, Scope: m.Scope, Version: m.Version}
	})
}

func writeRows[Row idRow | censusRow](owner io.Writer, members []Member, rowOf func(Member) Row) error {
	rows := make([]Row, len(members))
	for i, m := range members {
		rows[i] = rowOf(m)
	}
	// Rows have a fixed size, so encoding cannot fail.
	data, _ := binary.Append(binary.LittleEndian.AppendUint32(nil, uint32(len(rows))), binary.LittleEndian, rows)
	_, err := owner.Write(data)
	return err
}
