package capture

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/hotasm/hotasm/pkg/capture/internal/directory"
	"github.com/hotasm/hotasm/pkg/capture/internal/jmh"
	"github.com/hotasm/hotasm/pkg/internal/jvm/memory"
	"github.com/hotasm/hotasm/pkg/internal/os/symbols"
	"github.com/hotasm/hotasm/pkg/record"
)

// A memoryCopy copies the JVMs' code into the capture directory as it appears.
type memoryCopy struct {
	session  *session
	file     *os.File
	follower *memory.Follower
	hasCode  atomic.Bool
}

// copyMemory returns after a first scan at the JVMs.
func (s *session) copyMemory(opts memory.Options) (*memoryCopy, error) {
	f, err := os.OpenFile(s.dir.File(directory.MemoryName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	c, w := &memoryCopy{session: s, file: f}, record.NewWriter(f)
	opts.Flush = w.Flush // we may be killed
	c.follower = memory.Follow(opts, func(rec record.Record) error {
		switch rec := rec.(type) {
		case *record.Code:
			c.hasCode.Store(true)
		case *record.JVM:
			if rec.End == 0 {
				go symbols.ReadAhead(rec.PID, rootOf(rec.PID, opts.Attached))
			}
			s.note(func(m *directory.Manifest) {
				if jvm := (jmh.JVM{PID: rec.PID, Start: rec.Start, Command: rec.Command}); !slices.Contains(m.JVMs, jvm) {
					m.JVMs = append(m.JVMs, jvm)
				}
			})
		}
		return w.Write(rec)
	})
	return c, nil
}

// addJVM adds jvm unless its process is there already.
func addJVM(jvms []jmh.JVM, jvm jmh.JVM) []jmh.JVM {
	if slices.ContainsFunc(jvms, func(known jmh.JVM) bool { return known.PID == jvm.PID }) {
		return jvms
	}
	return append(jvms, jvm)
}

// finish takes a last scan, and notes the outcome. It returns the first refusal.
func (c *memoryCopy) finish() (refusal error) {
	const mostLines = 3 // a build can have hundreds of JVMs
	summary := c.follower.Stop()
	err := cmp.Or(summary.Err, c.file.Close())
	c.session.note(func(m *directory.Manifest) {
		if err != nil {
			m.Partial = append(m.Partial, fmt.Sprintf("code could not be saved: %v", err))
		}
		for _, jvm := range summary.JVMs {
			for _, warning := range jvm.Warnings() {
				m.Warnf(jvm.PID, "%s", warning)
			}
			refusal = cmp.Or(refusal, jvm.Refused)
			if jvm.Refused == nil && len(summary.JVMs) <= mostLines && m.JMH == nil {
				c.session.env.Notef("%v", jvm)
			}
		}
	})
	return refusal
}
