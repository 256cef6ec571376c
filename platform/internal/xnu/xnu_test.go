package xnu

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"
	"testing"
	"time"
)

// pack lays fields out one after another, as the kernel's headers list them, and checks the size.
func pack(t *testing.T, size int, fields ...any) (data []byte) {
	t.Helper()
	for _, field := range fields {
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, field); err != nil {
			t.Fatal(err)
		}
	}
	if len(data) != size {
		t.Fatalf("the fields take %d bytes, not %d", len(data), size)
	}
	return data
}

// other stands for fields that must not be read.
func other(size int) []byte { return bytes.Repeat([]byte{0xee}, size) }

// fileHead is a struct proc_fileinfo and a struct vinfo_stat.
var fileHead = other(24 + 136)

func TestIdentity(t *testing.T) {
	want := Identity{Unique: 1<<40 + 7, ParentUnique: 1<<40 + 3, Version: 1<<31 + 9, ParentVersion: 4}
	uuid, reserved := other(16), other(16)
	data := pack(t, IdentityBytes, uuid, want.Unique, want.ParentUnique, want.Version, want.ParentVersion, reserved)
	if got := DecodeIdentity(data); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestUsageIsTheFootprint(t *testing.T) {
	const appleSilicon = 24_000_000
	user, system, resident, footprint := uint64(2*appleSilicon), uint64(appleSilicon/2), uint64(1<<20), int64(5<<30)
	uuid, wakeUpsPageInsAndWired, startAndExit := other(16), other(4*8), other(2*8)
	data := pack(t, UsageBytes, uuid, user, system, wakeUpsPageInsAndWired, resident, footprint, startAndExit)
	for ticksPerSecond, want := range map[uint64]time.Duration{appleSilicon: 2500 * time.Millisecond, 1e9: 60 * time.Millisecond, 0: 0} {
		if memory, cpu := DecodeUsage(data, ticksPerSecond); memory != footprint || cpu != want {
			t.Errorf("at %d ticks a second: %d bytes and %v, want %d and %v", ticksPerSecond, memory, cpu, footprint, want)
		}
	}
}

func TestSockets(t *testing.T) {
	const vnode, socket, pipe = 1, 2, 6
	if got := DecodeSockets(pack(t, 32, []int32{2, vnode, 3, socket, 4, pipe, 300, socket})); !slices.Equal(got, []int{3, 300}) {
		t.Errorf("got %v", got)
	}
}

func TestListener(t *testing.T) {
	const udp, tcp, listening, established, v4, v6 = 1, 2, 1, 4, 1, 2
	for _, c := range []struct {
		kind, state int32
		flags       uint8
		local, want string
	}{
		{tcp, listening, v4, "::127.0.0.1", "127.0.0.1:8080"},
		{tcp, listening, v6, "::1", "[::1]:8080"},
		{tcp, listening, v4 | v6, "::", "[::]:8080"},
		{tcp, listening, v4 | v6, "::ffff:127.0.0.1", "127.0.0.1:8080"},
		{tcp, established, v4, "::127.0.0.1", ""},
		{udp, listening, v4, "::127.0.0.1", ""},
	} {
		common, foreignPort, foreign, port := other(96), other(4), other(16), []byte{8080 >> 8, 8080 & 0xff, 0, 0}
		data := pack(t, SocketBytes, fileHead, common, c.kind, other(4),
			foreignPort, port, other(16), c.flags, other(7), foreign, netip.MustParseAddr(c.local).As16(), other(16),
			c.state, other(444))
		if got, listens := DecodeListener(data); listens != (c.want != "") || (listens && got.String() != c.want) {
			t.Errorf("%+v: got %v, %v", c, got, listens)
		}
	}
}

func TestPipeEndsShareANumber(t *testing.T) {
	end := func(handle, peer uint64) uint64 {
		return DecodePipe(pack(t, PipeBytes, fileHead, handle, peer, other(8)))
	}
	if end(7, 9) != end(9, 7) || end(7, 9) == end(7, 8) || end(7, 0) == 0 {
		t.Errorf("the ends are %d and %d, another pipe is %d, and a widowed end %d", end(7, 9), end(9, 7), end(7, 8), end(7, 0))
	}
}

func TestArguments(t *testing.T) {
	for data, want := range map[string][2][]string{
		"\x03\x00\x00\x00/opt/x\x00\x00\x00x\x00\x00A=1\x00B=2\x00\x00\x00": {{"x", "", "A=1"}, {"B=2"}},
		"\x02\x00\x00\x00/bin/sleep\x00sleep\x009\x00":                      {{"sleep", "9"}, nil},
		"\x05\x00\x00\x00/opt/x\x00x":                                       {{"x"}, nil},
		"\x01":                                                              {},
	} {
		if argv, env := DecodeArguments([]byte(data)); !slices.Equal(argv, want[0]) || !slices.Equal(env, want[1]) {
			t.Errorf("%q: got %q and %q, want %q", data, argv, env, want)
		}
	}
}
