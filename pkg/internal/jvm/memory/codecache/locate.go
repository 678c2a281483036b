package codecache

import (
	"slices"

	"github.com/hotasm/hotasm/pkg/internal/jvm/memory/remote"
	"github.com/hotasm/hotasm/pkg/record"
)

// read reads the blob that holds addr, or returns nil.
func (f *Finder) read(addr record.Addr) *Blob {
	vm := f.vm
	start, heapEnd, ok := vm.blockStart(addr)
	if !ok {
		return nil
	}
	data := make([]byte, vm.heap.blockSize+vm.nmethod.size)
	if vm.memory.Read(start, data) != nil {
		return nil
	}
	at, header := start+record.Addr(vm.heap.blockSize), data[vm.heap.blockSize:]
	b := &Blob{identity: f.identify(data), seenAt: f.now, Source: record.SourceStub}
	b.block = remote.Range{Start: start, End: at + record.Addr(b.identity.bytes)}
	b.Code = remote.Range{Start: vm.blob.code.in(at, header), End: at + vm.blob.dataOffset.Addr(header)}
	b.FrameSize = record.Addr(max(0, vm.blob.frameSize.Int(header))) * remote.PointerSize
	if b.identity.name == 0 || b.block.End > heapEnd || !b.Code.Within(b.block) {
		return nil
	}
	if b.identity.compile != 0 {
		return f.readNMethod(b, at, header)
	}
	if !f.names.isStub(b.identity.name) {
		return nil
	}
	b.Name = f.names.of(b.identity.name)
	b.Kind, b.Name = stubKind(b.Name), stubName(b.Name, b.FrameSize != 0)
	return b
}

func (f *Finder) readNMethod(b *Blob, at record.Addr, header []byte) *Blob {
	l := &f.vm.nmethod
	n := &f.scratch
	n.parts = f.vm.parts(at, header)
	if n.check(b.block) != nil {
		return nil
	}
	// The header is read again last, to be sure that the tables were this nmethod's.
	tables, ok := f.nmethods.gather(n.metadata, n.scopes, n.pcs, remote.Range{Start: b.block.Start, End: at + record.Addr(l.size)})
	if !ok || f.identify(tables[3].Bytes) != b.identity {
		return nil
	}
	methods, err := f.nmethods.decoder.decode(n, tables[0].Bytes, tables[1].Bytes, tables[2].Bytes)
	if err != nil {
		return nil
	}
	code := f.vm.describeNMethod(n.parts, methods[0])
	b.Kind, b.Name, b.CompileID, b.Level, b.Source = Compiled, code.Name, code.CompileID, code.Level, code.Source()
	b.Method, b.methods, b.frames = methods[0], methods, slices.Clone(n.body.Frames)
	b.setScopes(n.body.Scopes)
	if code.Native {
		b.Kind, b.Stubs, b.Handlers = Wrapper, b.Code.End, b.Code.End
		return b
	}
	b.deopt, b.deoptMH = l.deopt.in(at, header), l.deoptMH.in(at, header)
	b.Stubs, b.Handlers, b.OrigPC = l.stubs.in(at, header), b.Code.End, l.origPC.Addr(header)
	for _, handler := range []record.Addr{l.exception.in(at, header), b.deopt, b.deoptMH} {
		if b.Stubs <= handler && handler < b.Handlers {
			b.Handlers = handler
		}
	}
	return b
}

// ReadCode returns the bytes of a part of the code cache, or nil.
func (f *Finder) ReadCode(code remote.Range) []byte {
	piece := code.Piece()
	if f.vm.memory.Read(piece.Addr, piece.Bytes) != nil {
		return nil
	}
	return piece.Bytes
}

// Method returns the method at addr, or nil if there is none.
func (f *Finder) Method(addr record.Addr) *Method {
	if m := f.methods.known[addr]; m != nil && m.checked == f.methods.current {
		return m
	}
	found, err := f.methods.get([]record.Addr{addr})
	if err != nil {
		return nil
	}
	return found[0]
}
