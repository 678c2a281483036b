package symbols

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/pkg/internal/os/procfs"
	"github.com/hotasm/hotasm/pkg/record"
)

// ahead holds the functions of one binary, from [ReadAhead] until a Resolver takes them.
var ahead struct {
	sync.Mutex
	file       fs.FileInfo // nil if there are none
	debugPaths []string
	entries    []entry
}

// ReadAhead reads the names in a running JVM's library, so that the report need not
// wait for them. root is as for [Resolver.Root].
func ReadAhead(pid record.PID, root string) {
	mappings, _ := procfs.Mappings(int(pid))
	for _, mapping := range mappings {
		if m, _, ok := moduleOf(mapping); ok && path.Base(m.Path) == "libjvm.so" {
			readAhead(root, m.Path)
			return
		}
	}
}

func readAhead(root, path string) {
	ahead.Lock()
	defer ahead.Unlock()
	if ahead.file != nil {
		return // The JVMs of one command are mostly the same.
	}
	o, err := openELF(root + path)
	if err != nil {
		return // The Resolver will say why.
	}
	defer o.Close()
	ahead.file, ahead.debugPaths = o.info, debugPaths(o.File, root, path, systemDebugDir)
	ahead.entries = readEntries(o.File, ahead.debugPaths)
}

// entries is [readEntries], unless that was done ahead and the file has not been touched since.
func (o *object) entries(debugPaths []string) []entry {
	ahead.Lock()
	defer ahead.Unlock()
	if ahead.file == nil || !os.SameFile(ahead.file, o.info) || !slices.Equal(ahead.debugPaths, debugPaths) {
		return readEntries(o.File, debugPaths)
	}
	_, then, _ := fileState(ahead.file)
	entries := ahead.entries
	ahead.file, ahead.entries = nil, nil
	if _, now, _ := fileState(o.info); now != then {
		return readEntries(o.File, debugPaths)
	}
	return entries
}
