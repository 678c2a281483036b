package symbols

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"

	"github.com/hotasm/hotasm/pkg/internal/os/procfs"
	"github.com/hotasm/hotasm/pkg/record"
)

// LiveModules returns the binaries that a running Linux process executes from,
// with their build ids and inodes. The caller sets their Time.
func LiveModules(pid record.PID) ([]record.Module, error) {
	maps, err := procfs.Mappings(int(pid))
	if err != nil {
		return nil, err
	}
	var modules []record.Module
	for _, mapping := range maps {
		m, deleted, ok := moduleOf(mapping)
		if !ok {
			continue
		}
		m.PID = pid
		// map_files is the mapped file itself, but needs privileges.
		paths := []string{procfs.Path(int(pid), fmt.Sprintf("map_files/%x-%x", uint64(m.Start), uint64(m.End)))}
		if !deleted {
			paths = append(paths, procfs.Path(int(pid), "root"+m.Path))
		}
		for _, path := range paths {
			if o, err := openELF(path); err == nil {
				m.BuildID = buildID(o.File)
				o.Close()
				break
			}
		}
		if m.Path == vdso {
			if f, err := readImage(int(pid), m); err == nil {
				m.BuildID = buildID(f)
			}
		}
		modules = append(modules, m)
	}
	return modules, nil
}

// moduleOf returns the module of a mapping, if it is executable and has one.
func moduleOf(mapping procfs.Mapping) (m record.Module, deleted, ok bool) {
	if !mapping.Executable {
		return m, false, false
	}
	m = record.Module{Start: mapping.Start, End: mapping.End, Offset: record.Addr(mapping.Offset), Inode: mapping.Inode}
	m.Path, ok = ModulePath(mapping.Name)
	return m, m.Path != mapping.Name, ok
}

// readImage reads an ELF file that lies whole in the memory of a process.
func readImage(pid int, m record.Module) (*elf.File, error) {
	mem, err := os.Open(procfs.Path(pid, "mem"))
	if err != nil {
		return nil, err
	}
	defer mem.Close()
	image := make([]byte, m.End-m.Start)
	if _, err := mem.ReadAt(image, int64(m.Start)); err != nil {
		return nil, err
	}
	return elf.NewFile(bytes.NewReader(image))
}

// loadVDSO reads names from this process's own vDSO, if that is the recorded one.
// It is a few functions, so its lack is not worth a warning.
func loadVDSO(m *record.Module, debugDir string) (*table, error) {
	self := os.Getpid()
	maps, _ := procfs.Mappings(self)
	for _, mapping := range maps {
		if own, _, _ := moduleOf(mapping); own.Path == vdso {
			if f, err := readImage(self, own); err == nil && sameBuildID(m.BuildID, buildID(f)) {
				return newTable(f, readEntries(f, debugPaths(f, "", vdso, debugDir))), nil
			}
		}
	}
	return nil, errNoSource
}
