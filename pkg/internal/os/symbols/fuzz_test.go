package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"testing"

	"github.com/hotasm/hotasm/pkg/record"
)

// smallELF returns a library with one function, f, at 0x10.
func smallELF() []byte {
	const progAt, sectionsAt, symbolsAt, namesAt = 64, 120, 376, 424
	var file bytes.Buffer
	for _, part := range []any{
		elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64), Version: 1,
			Phoff: progAt, Phentsize: 56, Phnum: 1, Shoff: sectionsAt, Shentsize: 64, Shnum: 4, Shstrndx: 3},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_X), Filesz: 0x40},
		[]elf.Section64{{},
			{Name: 3, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_EXECINSTR), Size: 0x40},
			{Type: uint32(elf.SHT_SYMTAB), Off: symbolsAt, Size: 2 * elf.Sym64Size, Link: 3},
			{Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: 18}},
		[]elf.Sym64{{}, {Name: 1, Info: byte(elf.STT_FUNC), Shndx: 1, Value: 0x10, Size: 8}},
		[]byte("\x00f\x00.plt\x00.rela.plt\x00"),
	} {
		binary.Write(&file, binary.LittleEndian, part)
	}
	return file.Bytes()
}

func FuzzELF(f *testing.F) {
	f.Add(smallELF())
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := elf.NewFile(bytes.NewReader(data))
		if err != nil {
			return
		}
		debugPaths(file, "", "/lib.so", "/debug")
		m := &record.Module{Start: 0x1000, End: 0x2000}
		found := newTable(file, readEntries(file, nil)).appendFunctions(nil, use{module: m, places: seenAt(0x1000, 0x1012, 0x1fff)})
		if bytes.Equal(data, smallELF()) && (len(found) != 1 || found[0].Name != "f") {
			t.Errorf("the sound file gave %+v", found)
		}
		for _, s := range found {
			if s.Start < m.Start || s.End > m.End {
				t.Errorf("%+v lies outside its module", s)
			}
		}
	})
}

func FuzzKernelText(f *testing.F) {
	f.Add("ffffffff81000000 T _text\nffffffffc0000000 t probe\t[kvm]\n", []byte("\x04\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00GNU\x00\x12\x34\x00\x00"))
	f.Fuzz(func(t *testing.T, kallsyms string, notes []byte) {
		for _, line := range functionLines(kallsyms) {
			if kernelEntry(line).name == "" {
				t.Errorf("%q gave no name", line)
			}
		}
		if id := buildIDInNotes(notes, binary.LittleEndian); len(id) > 2*len(notes) {
			t.Errorf("the id %s is longer than its notes", id)
		}
	})
}
