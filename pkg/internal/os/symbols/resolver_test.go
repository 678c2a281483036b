package symbols

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/pkg/internal/dev/testenv"
	"github.com/hotasm/hotasm/pkg/record"
)

const testID = "0123456789abcdef0123456789abcdef"

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if out, err := exec.Command(testenv.Program(t, program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// A library is testdata/library.s, as a process would have mapped it.
type library struct {
	record.Module
	text, plt record.Addr
	sampledAt record.Micros
}

func buildLibrary(t *testing.T, buildID string) *library {
	return buildFrom(t, "testdata/library.s", "--build-id="+buildID)
}

func buildFrom(t *testing.T, source string, linkerFlags ...string) *library {
	t.Helper()
	testenv.Linux(t)
	if runtime.GOARCH != "amd64" {
		testenv.Lacks(t, "it assembles x86-64 code")
	}
	path := filepath.Join(t.TempDir(), "lib.so")
	run(t, "as", "-o", path+".o", source)
	run(t, "ld", append(linkerFlags, "-shared", "-Ttext-segment=0x200000", "-o", path, path+".o")...)
	o, err := openELF(path)
	if err != nil {
		t.Fatal(err)
	}
	defer o.Close()
	const base = 0x7f0000000000
	code := o.Progs[slices.IndexFunc(o.Progs, func(p *elf.Prog) bool { return p.Flags&elf.PF_X != 0 })]
	l := &library{text: record.Addr(base + o.Section(".text").Offset), plt: record.Addr(base + o.Section(".plt").Offset), sampledAt: record.MicrosAt(time.Now())}
	l.Module = record.Module{PID: 7, Path: path, Offset: record.Addr(code.Off), Start: record.Addr(base + code.Off), End: record.Addr(base + code.Off + 0x1000)}
	l.Inode, _, _ = fileState(o.info)
	return l
}

// resolve samples each function, and some padding.
func (l *library) resolve(r Resolver) (names, warnings string) {
	for _, addr := range []record.Addr{l.plt + 17, l.text, l.text + 15, l.text + 16, l.text + 32, l.text + 64, l.text + 127} {
		r.Observe(&record.Sample{PID: 7, Addr: addr, Time: l.sampledAt})
	}
	r.Observe(&l.Module)
	found, list := r.Resolve()
	for _, s := range found {
		names += s.Name + " "
	}
	return strings.TrimSpace(names), strings.Join(list, "\n")
}

const allNames = "outside@plt Monitor::lock allocate hidden sizeless"

func (l *library) wantNames(t *testing.T, r Resolver, want string) {
	t.Helper()
	if names, warnings := l.resolve(r); names != want || warnings != "" {
		t.Errorf("got %q, want %q; warnings: %s", names, want, warnings)
	}
}

func (l *library) wantRefusal(t *testing.T, why error) {
	t.Helper()
	if names, warnings := l.resolve(Resolver{}); names != "" || !strings.Contains(warnings, why.Error()) {
		t.Errorf("got %q, and warnings %q; want %q", names, warnings, why)
	}
}

func TestByBuildID(t *testing.T) {
	l := buildLibrary(t, "0x"+testID)
	l.Inode++
	for _, l.BuildID = range []string{testID, testID + "00000000"} {
		l.wantNames(t, Resolver{}, allNames)
	}
	l.BuildID = "ff" + testID[2:]
	l.wantRefusal(t, errDifferent)
}

func TestByInode(t *testing.T) {
	l := buildLibrary(t, "none")
	l.wantNames(t, Resolver{}, allNames)
	other := *l
	other.Inode++
	other.wantRefusal(t, errDifferent)
	other.Inode = 0
	other.wantRefusal(t, errUnproven)
	l.sampledAt -= 60 * record.Second
	l.wantRefusal(t, errChanged)
	l.sampledAt = 1 // just after a boot
	l.wantRefusal(t, errChanged)
}

func TestSeparateDebugFile(t *testing.T) {
	l, dir := buildLibrary(t, "0x"+testID), t.TempDir()
	l.BuildID = testID
	debug := filepath.Join(dir, ".build-id", testID[:2], testID[2:]+".debug")
	if err := os.MkdirAll(filepath.Dir(debug), 0o700); err != nil {
		t.Fatal(err)
	}
	run(t, "objcopy", "--only-keep-debug", l.Path, debug)
	run(t, "strip", l.Path)
	l.wantNames(t, Resolver{DebugDir: dir}, allNames)
	run(t, "objcopy", "--only-keep-debug", buildLibrary(t, "0x1234").Path, debug)
	l.wantNames(t, Resolver{DebugDir: dir}, strings.Replace(allNames, "hidden ", "", 1))
}

func TestOtherRoot(t *testing.T) {
	l := buildLibrary(t, "0x"+testID)
	root := filepath.Dir(l.Path)
	l.BuildID, l.Path = testID, "/lib.so"
	l.wantRefusal(t, errMissing)
	l.wantNames(t, Resolver{Root: func(record.PID) string { return root }}, allNames)
}

func TestNamesThatWereReadAheadServeOnlyTheUntouchedFile(t *testing.T) {
	for _, touched := range []bool{false, true} {
		l := buildLibrary(t, "0x"+testID)
		l.BuildID = testID
		readAhead("", l.Path)
		ahead.entries[slices.IndexFunc(ahead.entries, func(e entry) bool { return e.name == "allocate" })].name = "early"
		buildLibrary(t, "none").wantNames(t, Resolver{}, allNames)
		want := strings.Replace(allNames, "allocate", "early", 1)
		if touched {
			run(t, "touch", l.Path)
			want = allNames
		}
		l.wantNames(t, Resolver{}, want)
	}
}

func TestWindowsModulesArePassedOver(t *testing.T) {
	l := &library{Module: record.Module{PID: 7, Path: `C:\jdk\jvm.dll`, End: 0x1000}}
	l.wantNames(t, Resolver{}, "")
}

func TestSpace(t *testing.T) {
	space := NewSpace([]record.Module{
		{Path: "late", Start: 0x100, End: 0x200, Time: 20},
		{Path: "wide", Start: 0, End: 0x1000, Time: 10},
	})
	for _, c := range []struct {
		addr record.Addr
		time record.Micros
		want string
	}{{0x100, 5, "wide"}, {0x100, 19, "wide"}, {0x100, 20, "late"}, {0x200, 30, "wide"}} {
		if got := space.At(c.addr, c.time); got == nil || got.Path != c.want {
			t.Errorf("At(%v, %d) = %+v, want %s", c.addr, c.time, got, c.want)
		}
	}
	if got := space.At(0x1000, 30); got != nil {
		t.Errorf("got %+v past the end", got)
	}
}
