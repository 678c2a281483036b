package capture

import (
	"context"
	"fmt"

	"github.com/hotasm/hotasm/pkg/capture/internal/directory"
	"github.com/hotasm/hotasm/pkg/internal/os/procfs"
	"github.com/hotasm/hotasm/pkg/internal/os/symbols"
	"github.com/hotasm/hotasm/pkg/record"
)

// resolve returns the symbols that were sampled, and warnings about the rest.
func resolve(names *symbols.Resolver) (records []record.Record) {
	found, warnings := names.Resolve()
	for _, symbol := range found {
		records = append(records, symbol)
	}
	for _, warning := range warnings {
		records = append(records, &record.Warning{Message: warning})
	}
	return records
}

// writeNames writes what [resolve] returned.
func (r *replay) writeNames(records []record.Record) {
	for _, rec := range records {
		if w, ok := rec.(*record.Warning); ok {
			r.warn(*w)
		} else if r.keeps(pidOf(rec)) {
			r.write(rec) // an error stays in the Writer
		}
	}
}

// A namer names the native code of a capture: from what was saved with it, or
// else from this machine's binaries.
type namer struct {
	dir        *directory.Directory
	saved      []record.Record // nil if there are none
	unreadable error           // why the saved names cannot be used
	resolver   symbols.Resolver
}

func newNamer(d *directory.Directory) *namer {
	n := &namer{dir: d}
	n.saved, n.unreadable = d.SavedNames()
	n.resolver.Root = func(pid record.PID) string { return rootOf(pid, d.Live && d.Attached != 0) }
	return n
}

// rootOf returns where a process's paths are looked up. One that we are attached to may be in a container.
func rootOf(pid record.PID, attached bool) string {
	if !attached {
		return ""
	}
	return procfs.Path(int(pid), "root")
}

// observe takes in a record of the trace. Names on Windows come from xperf alone.
func (n *namer) observe(rec record.Record) {
	if n.saved == nil && n.dir.OS != "windows" && !n.dir.IsStranger(pidOf(rec)) {
		n.resolver.Observe(rec)
	}
}

// nativeNames returns the names once the whole trace has been observed. A new
// capture saves them, and a replay changes nothing.
func (r *replay) nativeNames(ctx context.Context, n *namer) []record.Record {
	if n.saved != nil {
		return n.saved
	}
	names := append(resolve(&n.resolver), r.dumpedNames(ctx, n.dir)...)
	if n.dir.Live {
		if err := n.dir.SaveNames(names); err != nil {
			names = append(names, warningf("the capture will lack native names on another machine: %v", err))
		}
	}
	if n.unreadable != nil {
		names = append(names, warningf("native code is named anew, since the saved names cannot be read: %v", n.unreadable))
	}
	return names
}

func warningf(format string, args ...any) *record.Warning {
	return &record.Warning{Message: fmt.Sprintf(format, args...)}
}

// dumpedNames returns the symbols in xperf's dumper text, if there is any.
func (r *replay) dumpedNames(ctx context.Context, d *directory.Directory) (names []record.Record) {
	if d.Dump == "" {
		return nil
	}
	_, err := r.readTrace(ctx, d.File(d.Dump), func(rec record.Record) error {
		if _, ok := rec.(*record.Symbol); ok {
			names = append(names, rec)
		}
		return nil
	})
	if err != nil {
		names = append(names, warningf("native code lacks the names from --symbols: %v", err))
	}
	return names
}
