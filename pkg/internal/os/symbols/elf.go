package symbols

import (
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hotasm/hotasm/pkg/record"
)

// Why a binary gives no names.
var (
	errMissing   = errors.New("not on this machine")
	errDifferent = errors.New("this machine has another build")
	errChanged   = errors.New("changed since it was recorded")
	errUnproven  = errors.New("the trace has no build id for it")
)

// An object is an open ELF file.
type object struct {
	*elf.File
	io.Closer
	info fs.FileInfo
}

func (o *object) Close() error { return o.Closer.Close() }

func openELF(path string) (*object, error) {
	// A trace may name any path, and opening a FIFO would block.
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fs.ErrPermission
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil, errMissing
	}
	raw, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	f, err := elf.NewFile(raw)
	if err != nil {
		raw.Close()
		return nil, errors.New("not an ELF file")
	}
	return &object{f, raw, info}, nil
}

// loadELF reads the names for u from the first file that is the recorded one.
func loadELF(u use, root, debugDir string) (*table, error) {
	m := u.module
	roots := []string{""}
	if root != "" {
		roots = []string{root, ""}
	}
	why := errMissing
	for _, root := range roots {
		o, err := openELF(root + m.Path)
		if err == nil {
			err = o.isRecorded(u)
			if err == nil {
				t := newTable(o.File, o.entries(debugPaths(o.File, root, m.Path, debugDir)))
				t.image.file, t.image.patched = o, o.wasOverwritten(u)
				return t, nil
			}
			o.Close()
		}
		if why == errMissing {
			why = err
		}
	}
	return nil, why
}

// debugPaths returns the places where f's separate debug file may be.
func debugPaths(f *elf.File, root, path, debugDir string) (paths []string) {
	if id := buildID(f); len(id) > 2 {
		byID := filepath.Join(debugDir, ".build-id", id[:2], id[2:]+".debug")
		paths = append(paths, root+byID, byID)
	}
	if link := f.Section(".gnu_debuglink"); link != nil {
		data, _ := link.Data()
		name, _, _ := bytes.Cut(data, []byte{0})
		dir := filepath.Dir(path)
		for _, dir := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(debugDir, dir)} {
			paths = append(paths, root+filepath.Join(dir, string(name)))
		}
	}
	return paths
}

// readEntries gathers f's functions, and those of a debug file with its build id.
func readEntries(f *elf.File, debugPaths []string) []entry {
	static, _ := f.Symbols()
	dynamic, _ := f.DynamicSymbols()
	entries := append(functions(f, static), functions(f, dynamic)...)
	entries = append(entries, pltEntries(f, dynamic)...)
	for _, path := range debugPaths {
		debug, err := openELF(path)
		if err != nil {
			continue
		}
		defer debug.Close()
		if sameBuildID(buildID(f), buildID(debug.File)) {
			static, _ = debug.Symbols()
			entries = append(entries, functions(debug.File, static)...)
			break
		}
	}
	return tidy(entries)
}

// newTable returns the table of a binary that has the given entries.
func newTable(f *elf.File, entries []entry) *table {
	progs := f.Progs
	bias := func(m *record.Module) (uint64, bool) {
		p := segmentOf(progs, m)
		if p == nil {
			return 0, false
		}
		return uint64(m.Start-m.Offset) + p.Off - p.Vaddr, true
	}
	return &table{around: func(uint64) []entry { return entries }, bias: bias, image: newImage(f)}
}

// segmentOf returns the executable segment that m maps some of, or nil.
func segmentOf(progs []*elf.Prog, m *record.Module) *elf.Prog {
	from, to := uint64(m.Offset), uint64(m.Offset+m.End-m.Start)
	for _, p := range progs {
		if p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 && from < p.Off+p.Filesz && p.Off < to {
			return p
		}
	}
	return nil
}

func functions(f *elf.File, syms []elf.Symbol) []entry {
	entries := make([]entry, 0, len(syms))
	for _, s := range syms {
		if int(s.Section) >= len(f.Sections) || s.Name == "" {
			continue
		}
		section, local := f.Sections[s.Section], elf.ST_BIND(s.Info) == elf.STB_LOCAL
		kind := elf.ST_TYPE(s.Info)
		// Hand-written assembly often gives its entry points no type.
		isCode := kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC || kind == elf.STT_NOTYPE && !local
		if isCode && section.Flags&elf.SHF_EXECINSTR != 0 {
			e := entry{start: s.Value, end: s.Value + s.Size, limit: section.Addr + section.Size, name: s.Name, local: local}
			entries = append(entries, e)
		}
	}
	return entries
}
