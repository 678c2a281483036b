package codecache

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/pkg/internal/jvm/memory/remote"
	"github.com/hotasm/hotasm/pkg/record"
)

// A Kind says what sort of frame the code in a blob has.
type Kind uint8

// The kinds of blob.
const (
	Stub        Kind = iota // returns to its caller
	Compiled                // an nmethod with scopes
	Wrapper                 // an nmethod around a native method, or a method handle intrinsic
	Interpreter             // a codelet
	Adapter                 // jumps on to a method, and passes the caller's sp as the interpreter does
	Dispatch                // jumps on to a method, and leaves the stack alone
	Transition              // removes or rebuilds its caller's frame: for a deoptimisation, an exception or a virtual thread
	CallStub                // calls Java from native code
	Barrier                 // stands in for the frames that a virtual thread has in the heap
)

// A Blob is a piece of generated code, as an unwinder needs it.
type Blob struct {
	// Every step reads these first fields, which share a cache line.
	Kind      Kind
	gone      bool
	seenAt    record.Micros // when it was last known to be there
	FrameSize record.Addr   // in bytes, with the return address; 0 if the blob does not say
	Method    *Method       // of an nmethod

	Name string
	Code remote.Range

	// A codelet has these.
	IsBytecode, IsEntry bool

	// An nmethod has these.
	CompileID record.CompileID
	Level     int
	Source    record.Source
	Stubs     record.Addr // where its call stubs start
	Handlers  record.Addr // where its handlers start, which is after those stubs
	OrigPC    record.Addr // the place above sp of a deoptimised frame's own return address

	deopt, deoptMH record.Addr
	scopeAt        []record.Offset // apart from the frames, so that a search touches little memory
	scopeFrames    []record.FrameID
	frames         []record.Frame
	methods        []*Method

	block    remote.Range // empty for code that is never freed
	identity identity
}

// IsDeoptHandler reports whether a return address was patched to deoptimise its frame.
func (b *Blob) IsDeoptHandler(pc record.Addr) bool {
	return b.Kind == Compiled && (pc == b.deopt || pc == b.deoptMH)
}

// NextScope returns the first PcDesc at or after pc, and where it is; 0 if there is none.
func (b *Blob) NextScope(pc record.Addr) (record.FrameID, record.Addr) {
	i, _ := slices.BinarySearch(b.scopeAt, record.Offset(pc-b.Code.Start))
	if i == len(b.scopeAt) {
		return 0, 0
	}
	return b.scopeFrames[i], b.Code.Start.Add(b.scopeAt[i])
}

func (b *Blob) setScopes(scopes []record.Scope) {
	b.scopeAt, b.scopeFrames = make([]record.Offset, len(scopes)), make([]record.FrameID, len(scopes))
	for i, s := range scopes {
		b.scopeAt[i], b.scopeFrames[i] = s.At, s.Frame
	}
}

// Innermost returns the method and bytecode of a scope.
func (b *Blob) Innermost(scope record.FrameID) (*Method, int32) {
	f := b.frames[scope-1]
	return b.methods[f.Method], f.BCI
}

// Positions returns a scope and those that it is inlined into.
func (b *Blob) Positions(scope record.FrameID) (positions []record.Position) {
	for ; scope != 0; scope = b.frames[scope-1].Caller {
		m, bci := b.Innermost(scope)
		positions = append(positions, m.Position(bci))
	}
	return positions
}

// A Finder tells what is at an address of the code cache, at once. It keeps what
// it has read, so its answers may be out of date until [Finder.Confirm] says otherwise.
type Finder struct {
	vm       *JVM
	names    *blobNames
	methods  *methods
	nmethods nmethods
	scratch  nmethod // the one that was read last
	epoch    metadataEpoch

	routineList *routineList
	fixed       []*Blob                 // codelets and routines, in address order
	pages       map[record.Addr][]*Blob // the other blobs, by each page that they touch
	known       int
	unconfirmed []*Blob
	now         record.Micros
	pieces      []remote.Piece
	buffer      []byte
	calls       [1 << 13]call
}

const (
	pageBits = 10
	// maxBlobs bounds the memory that a Finder takes.
	maxBlobs = 30_000
)

// NewFinder returns a Finder. It must not share vm with a [Watcher].
func (vm *JVM) NewFinder() *Finder {
	f := &Finder{vm: vm, pages: make(map[record.Addr][]*Blob), routineList: findRoutines(vm)}
	f.names = &blobNames{vm: vm, reader: remote.NewReader(vm.memory), known: make(map[record.Addr]string)}
	f.methods = newMethods(vm, remote.NewReader(vm.memory))
	f.nmethods = nmethods{JVM: vm, decoder: scopeDecoder{vm: vm, methods: f.methods, bare: true}}
	for _, c := range vm.codelets {
		f.fixed = append(f.fixed, &Blob{
			Kind: Interpreter, Name: c.name, Code: c.code, Source: record.SourceInterpreter,
			IsBytecode: c.opcode >= 0, IsEntry: strings.Contains(c.name, "method entry point"),
		})
	}
	f.addRoutines()
	return f
}

// Contains reports whether addr lies in the code cache.
func (f *Finder) Contains(addr record.Addr) bool { return f.vm.cache.Contains(addr) }

// HasFineScopes reports whether instructions that are no safepoints have scopes too.
func (f *Finder) HasFineScopes() bool { return !f.vm.Record.CoarseScopes }

// Advance says that the samples that follow were all taken before now.
func (f *Finder) Advance(now record.Micros) {
	f.now, f.unconfirmed = now, f.unconfirmed[:0]
	if f.known > maxBlobs {
		f.pages, f.known = make(map[record.Addr][]*Blob), 0
	}
	epoch := f.vm.metadataEpoch()
	f.methods.newScan(epoch == f.epoch)
	f.epoch = epoch
}

// At returns the blob whose code holds addr, or nil.
func (f *Finder) At(addr record.Addr) *Blob {
	if b := f.fixedAt(addr); b != nil {
		return b
	}
	for _, b := range f.pages[addr>>pageBits] {
		if b.Code.Contains(addr) && f.Reuse(b) {
			return f.routineIn(b, addr)
		}
	}
	b := f.read(addr)
	if b == nil || !b.Code.Contains(addr) {
		return nil
	}
	for page := b.Code.Start >> pageBits; page <= (b.Code.End-1)>>pageBits; page++ {
		f.pages[page] = append(f.pages[page], b)
	}
	f.known++
	return f.routineIn(b, addr)
}

// Reuse notes that a blob which was read earlier has to be confirmed. It reports
// false for one that is known to be gone.
func (f *Finder) Reuse(b *Blob) bool {
	if b.seenAt != f.now && !b.gone {
		f.unconfirmed, b.seenAt = append(f.unconfirmed, b), f.now
	}
	return !b.gone
}

func (f *Finder) fixedAt(addr record.Addr) *Blob {
	if n := len(f.fixed); n == 0 || addr >= f.fixed[n-1].Code.End {
		return nil
	}
	i, found := slices.BinarySearchFunc(f.fixed, addr, func(b *Blob, addr record.Addr) int { return cmp.Compare(b.Code.Start, addr) })
	if !found {
		i--
	}
	if i >= 0 && f.fixed[i].Code.Contains(addr) {
		return f.fixed[i]
	}
	return nil
}

// routineIn returns the routine at addr if the JVM has added one to b of late, and else b.
func (f *Finder) routineIn(b *Blob, addr record.Addr) *Blob {
	if b.Kind != Stub || !strings.HasPrefix(b.Name, "StubRoutines") {
		return b
	}
	f.addRoutines()
	return cmp.Or(f.fixedAt(addr), b)
}

func (f *Finder) addRoutines() {
	var added []routine
	if f.routineList != nil {
		added = f.routineList.added(f.vm)
	}
	for _, r := range added {
		f.fixed = append(f.fixed, &Blob{Kind: stubKind(r.name), Name: r.name, Code: r.code, Source: record.SourceStub})
	}
	slices.SortFunc(f.fixed, func(a, b *Blob) int { return cmp.Compare(a.Code.Start, b.Code.Start) })
}

// Confirm checks that the blobs that have been reused are
// still there, in one system call. It forgets those that are not, and then reports false.
func (f *Finder) Confirm() bool {
	l := f.vm.layout
	size := l.heap.blockSize + l.nmethod.size
	f.pieces, f.buffer = f.pieces[:0], f.buffer[:0]
	for _, b := range f.unconfirmed {
		f.pieces = append(f.pieces, remote.Piece{Addr: b.block.Start, Bytes: extend(&f.buffer, min(size, b.block.Len()))})
	}
	f.vm.memory.Gather(f.pieces)
	confirmed := true
	for i, b := range f.unconfirmed {
		// A JVM that has ended can no longer be asked, and has freed nothing since.
		if !f.pieces[i].OK || f.identify(f.pieces[i].Bytes) == b.identity {
			continue
		}
		for page := b.Code.Start >> pageBits; page <= (b.Code.End-1)>>pageBits; page++ {
			f.pages[page] = slices.DeleteFunc(f.pages[page], func(other *Blob) bool { return other == b })
		}
		f.known--
		b.gone, confirmed = true, false
	}
	f.unconfirmed = f.unconfirmed[:0]
	return confirmed
}

// identify returns the identity of the blob in a block, or a zero one if it is free.
func (f *Finder) identify(block []byte) identity {
	l := f.vm.layout
	blob := block[min(len(block), l.heap.blockSize):]
	if l.heap.blockUse.Uint(block) == 0 || len(blob) < remote.PointerSize || f.vm.isLeftOver(blob) {
		return identity{}
	}
	id := identity{name: l.blob.name.Addr(blob), bytes: l.blob.size.Int(blob)}
	if f.names.isNMethod(id.name) {
		id.compile = record.CompileID(l.nmethod.id.Int(blob))
	}
	return id
}

// stubKind knows the stubs whose frames are special by their names, which have
// changed in spelling but not in their words.
func stubKind(name string) Kind {
	lower := []byte(strings.ToLower(name))
	has := func(word string) bool { return bytes.Contains(lower, []byte(word)) }
	switch {
	case has("::call_stub"):
		return CallStub
	case has("cont") && has("barrier"):
		return Barrier
	case has("adapters"), has("methodhandle::"):
		return Adapter
	case has("vtable chunks"), has("inlinecachebuffer"):
		return Dispatch
	case has("deoptimizationblob"), has("uncommontrapblob"), has("exceptionblob"), has("cont") && has("thaw"):
		return Transition
	}
	return Stub
}
