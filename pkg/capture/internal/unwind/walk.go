// Package unwind finds the callers of a sampled thread, from outside its JVM. It
// reads the JVM's memory and never writes to it.
//
// Each step is checked, and the stack is cut where a check fails. It never
// searches the stack for something that looks like a return address, and never
// completes a stack from an earlier one. docs/stacks.md describes the method.
package unwind

import (
	"github.com/hotasm/hotasm/pkg/internal/jvm/memory/codecache"
	"github.com/hotasm/hotasm/pkg/internal/jvm/memory/remote"
	"github.com/hotasm/hotasm/pkg/record"
)

// A frame is one physical frame of a walk.
type frame struct {
	addr   record.Addr       // inside its instruction; 0 if it is interpreted
	blob   *codecache.Blob   // nil for a native or an interpreted frame
	method *codecache.Method // of an interpreted frame
	scope  record.FrameID    // of a compiled frame; 0 if only its outermost method is known
	bci    int32
}

// A codeCache is what a walker needs of a [codecache.Finder].
type codeCache interface {
	Contains(record.Addr) bool
	At(record.Addr) *codecache.Blob
	Reuse(*codecache.Blob) bool
	ReadCode(remote.Range) []byte
	Method(record.Addr) *codecache.Method
	MayCall(caller *codecache.Method, bci int32, callee *codecache.Method) bool
	HasFineScopes() bool
}

// A walker walks the stacks of one process.
type walker struct {
	*machine
	cache   codeCache // nil until the JVM has started
	natives *natives
	texts   map[*codecache.Blob]*text
	// passages is large, so a process has it only once it has loaded a JVM.
	passages *passages

	stack    stackView
	cursor   cursor
	follower follower
	frames   []frame // innermost first
	virtual  bool
	unsigned record.Addr // the bits of a return address that are not its signature
	// callee is the Java method of the frame that was just left, or nil.
	callee *codecache.Method
}

const (
	maxFrames = 1 << 16
	// maxTexts bounds the memory that decoded code takes.
	maxTexts = 4096
)

// whole and onward are the outcomes of a step that cut nothing.
const (
	whole  record.Cut = ""
	onward record.Cut = "onward"
)

// walk fills in w.frames, and says why if it does not reach the thread's first frame.
func (w *walker) walk(s *Snapshot) record.Cut {
	w.stack = stackView{start: s.SP, bytes: s.Stack}
	w.follower.stack, w.frames, w.virtual, w.callee = &w.stack, w.frames[:0], false, nil
	w.follower.machine, w.unsigned = w.machine, w.addressBits(s)
	c := &w.cursor
	*c = cursor{on: w.machine, pc: s.PC, regs: s.Registers, interrupted: true}
	c.regs.Set(int(w.sp), s.SP, true)
	for stalled := 0; len(w.frames) < maxFrames; {
		sp := c.sp()
		w.stack.wanted = 0
		cut := w.step(c)
		c.pc &= w.unsigned
		if w.link != none && !c.interrupted {
			c.regs.Set(int(w.link), 0, false) // The call that this frame is in has overwritten it.
		}
		switch {
		case cut != whole && cut != onward && w.stack.wanted != 0:
			return record.CutDepth
		case cut != onward:
			return cut
		case c.sp() > sp:
			stalled = 0
		case stalled == 2:
			// An adapter, and the callee that it is about to enter, may take no room.
			return record.CutTransition
		default:
			stalled++
		}
	}
	return record.CutDepth
}

// step notes the frame at c, and moves c to its caller.
func (w *walker) step(c *cursor) record.Cut {
	if cut, ok := w.stepAgain(c); ok {
		return cut
	}
	if w.cache == nil || !w.cache.Contains(c.pc) {
		if w.callee != nil {
			return record.CutTransition // Native code calls Java only through a stub.
		}
		return w.stepNative(c)
	}
	b := w.cache.At(c.pc)
	if b == nil {
		return record.CutUnreadable
	}
	switch b.Kind {
	case codecache.Compiled:
		return w.stepCompiled(c, b)
	case codecache.Interpreter:
		return w.stepInterpreter(c, b)
	case codecache.Barrier:
		w.virtual = true
		return record.CutVirtual
	}
	return w.stepStub(c, b)
}

// textOf returns a blob's code, or nil if that cannot be read.
func (w *walker) textOf(b *codecache.Blob) *text {
	const largest = 4 << 20
	if t := w.texts[b]; t != nil || b.Code.Len() > largest {
		return t
	}
	bytes := w.cache.ReadCode(b.Code)
	if bytes == nil {
		return nil
	}
	t := w.newText(b.Code, bytes)
	t.frameOnly = b.Kind == codecache.Compiled
	if b.Kind == codecache.Interpreter {
		w.survey(t, b.IsEntry)
	}
	if len(w.texts) >= maxTexts {
		clear(w.texts)
	}
	// The JVM adds stubs to these blobs as it runs, so their bytes cannot be kept.
	if b.Kind != codecache.Dispatch && b.Name != "native signature handlers" {
		w.texts[b] = t
	}
	return t
}

// onwardIf is the outcome of a step that either worked or met a frame in flux.
func onwardIf(ok bool) record.Cut {
	if ok {
		return onward
	}
	return record.CutTransition
}
