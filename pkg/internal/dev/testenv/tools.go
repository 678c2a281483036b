package testenv

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hotasm/hotasm/pkg/proc"
)

var built sync.Map // from a GOOS to the function that builds for it, once

// Bin builds the tools for this system, and returns their folder. Where there
// is no Go, as in an emulated guest, HOTASM_BIN names those that were built outside.
func Bin(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("HOTASM_BIN"); dir != "" {
		return dir
	}
	return BinFor(t, runtime.GOOS)
}

// BinFor is Bin for another operating system.
func BinFor(t testing.TB, goos string) string {
	t.Helper()
	root := Root(t)
	// The folder outlives the test, so that go build links only what changed.
	dir := filepath.Join(root, "build", "test", goos)
	build, _ := built.LoadOrStore(goos, sync.OnceValues(func() ([]byte, error) {
		touchSources(root)
		cmd := exec.Command("go", "build", "-o", dir+string(filepath.Separator), "./cmd/...")
		cmd.Dir, cmd.Env = root, append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0")
		return cmd.CombinedOutput()
	}))
	if out, err := build.(func() ([]byte, error))(); err != nil {
		t.Fatalf("building the tools: %v\n%s", err, out)
	}
	return dir
}

// touchSources makes go test's cache depend on the tools' sources, which the
// test does not import.
func touchSources(root string) {
	for _, top := range []string{"cmd", "pkg", "scripts"} {
		filepath.WalkDir(filepath.Join(root, top), func(path string, _ fs.DirEntry, _ error) error {
			os.Stat(path)
			return nil
		})
	}
}

// An Outcome is what a shell command did.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Shell runs script in dir with bash and pipefail, with the built tools first on
// PATH. args become $1, $2 and so on.
func Shell(t testing.TB, dir, script string, args ...string) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	result, err := proc.Run(context.Background(), proc.Spec{
		Args:    append([]string{Program(t, "bash"), "-o", "pipefail", "-c", script, "bash"}, args...),
		Env:     []string{"PATH=" + Bin(t) + string(os.PathListSeparator) + os.Getenv("PATH")},
		Dir:     dir,
		Stdout:  &stdout,
		Stderr:  &stderr,
		Timeout: 10 * time.Minute,
	})
	if err != nil {
		t.Fatal(err)
	}
	if result.TimedOut {
		t.Fatalf("%s %v\n%s", script, result, &stderr)
	}
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Status: result.ExitCode}
}

// Want fails the test unless the status is status and stderr holds each of words.
func (o Outcome) Want(t testing.TB, status int, words ...string) Outcome {
	t.Helper()
	if o.Status != status {
		t.Fatalf("exit status %d, want %d; stderr:\n%s\nstdout:\n%.2000s", o.Status, status, o.Stderr, o.Stdout)
	}
	for _, w := range words {
		if !strings.Contains(o.Stderr, w) {
			t.Fatalf("stderr lacks %q:\n%s", w, o.Stderr)
		}
	}
	return o
}

// Compile compiles Java sources with the JDK at home, and returns the class path. Where javac
// is too slow, as in an emulated guest, HOTASM_CLASSES names classes that were compiled outside.
func Compile(t testing.TB, home string, sources ...string) string {
	t.Helper()
	if classes := os.Getenv("HOTASM_CLASSES"); classes != "" {
		return classes
	}
	classes := t.TempDir()
	args := append([]string{filepath.Join(home, "bin", "javac"), "-J-XX:TieredStopAtLevel=1", "-g", "-encoding", "UTF-8", "-d", classes}, sources...)
	out, result, err := proc.Output(context.Background(), proc.Spec{Args: args, Timeout: 5 * time.Minute})
	if err != nil || !result.OK() {
		t.Fatalf("javac %v: %v\n%s", result, err, out)
	}
	return classes
}
