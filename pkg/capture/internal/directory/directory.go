// Package directory is a capture on disk: its manifest, its logs and its names.
package directory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotasm/hotasm/pkg/internal/input"
	"github.com/hotasm/hotasm/pkg/record"
)

// The files of a capture directory, but for the sampler's.
const (
	ManifestName = "capture.json"
	SymbolsName  = "symbols.jsonl" // native names, resolved where the binaries were
	MemoryName   = "memory.jsonl"  // code read from memory
	logPrefix    = "hotspot-"      // then "pid123.log"
)

// A Directory is a capture on disk.
type Directory struct {
	Path string // absolute
	made bool   // by this run, where there was none
	Live bool   // this run recorded it

	mu sync.Mutex // guards manifest while recording
	Manifest
}

// File returns the path of a file in the directory.
func (d *Directory) File(name string) string { return filepath.Join(d.Path, name) }

// Create makes an empty, private directory: logs hold command lines
// and string constants.
func Create(path string, now time.Time) (*Directory, error) {
	d := &Directory{Live: true, Manifest: Manifest{Format: manifestFormat, Version: manifestVersion, Start: record.MicrosAt(now)}}
	var err error
	if path == "" {
		stem := "hotasm-capture-" + now.Format("20060102-150405")
		path = stem
		for n := 2; ; n++ {
			if err = os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
				break
			}
			path = fmt.Sprintf("%s-%d", stem, n)
		}
	} else if err = os.MkdirAll(filepath.Dir(filepath.Clean(path)), 0o777); err == nil {
		err = os.Mkdir(path, 0o700)
	}
	d.made = err == nil
	if errors.Is(err, fs.ErrExist) {
		if err := checkEmpty(path); err != nil {
			return nil, err
		}
		err = os.Chmod(path, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the capture directory: %w; choose another place with -o DIR", err)
	}
	d.Path, err = filepath.Abs(path)
	return d, err
}

func checkEmpty(path string) error {
	entries, err := os.ReadDir(path)
	if _, noCapture := os.Stat(filepath.Join(path, ManifestName)); noCapture == nil {
		return fmt.Errorf("%s already holds a capture; replay it with --from %s, remove it, or give -o a new directory", path, ShellWord(path))
	}
	if err != nil || len(entries) > 0 {
		return fmt.Errorf("%s exists and is not an empty directory; remove it, or give -o a new directory", path)
	}
	return nil
}

// Discard removes a directory in which nothing was recorded.
func (d *Directory) Discard() {
	entries, _ := os.ReadDir(d.Path)
	for _, entry := range entries {
		os.Remove(d.File(entry.Name()))
	}
	if d.made {
		os.Remove(d.Path)
	}
}

// Update changes the manifest and saves it. It is safe for concurrent use.
func (d *Directory) Update(change func(*Manifest)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.Manifest)
	text, err := json.Marshal(&d.Manifest, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return d.replace(ManifestName, func(file io.Writer) error {
		_, err := file.Write(append(text, '\n'))
		return err
	})
}

// Open reads the manifest of a capture.
func Open(path string) (*Directory, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Directory{Path: abs}
	name := filepath.Join(path, ManifestName)
	f, err := input.Open(name, nil)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notACapture(d, path)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	if err == nil {
		err = d.Manifest.parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return d, nil
}

func notACapture(d *Directory, path string) error {
	advice := "give --from a directory that xperf-capture made, or a trace file"
	if found, _ := fs.Glob(os.DirFS(path), "*/"+ManifestName); len(found) > 0 {
		advice = "did you mean " + filepath.Join(path, filepath.Dir(found[0])) + "?"
	} else if trace := d.FindTrace(); trace != "" {
		advice = "to read the trace in it, use --from " + ShellWord(filepath.Join(path, trace))
	}
	return fmt.Errorf("%s is not a capture directory, since it has no %s; %s", path, ManifestName, advice)
}

// notTraces are the stems of the other record streams, among them those that hotasm keeps.
var notTraces = []string{"memory", "symbols", "samples", "code", "hits", "report"}

// FindTrace returns the name of a trace in the directory, or "". It is for a
// capture that was killed before its sampler could tell, or was compressed since.
func (d *Directory) FindTrace() string {
	entries, _ := os.ReadDir(d.Path)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.Type().IsRegular() || slices.Contains(notTraces, strings.SplitN(name, ".", 2)[0]) {
			continue
		}
		f, err := input.Open(d.File(name), nil)
		if err != nil {
			continue
		}
		kind := f.Kind()
		f.Close()
		if kind == input.PerfData || kind == input.ETL || kind == input.Records {
			return name
		}
	}
	return ""
}

// ShellWord quotes a path that a shell or cmd.exe would split.
func ShellWord(path string) string {
	if strings.ContainsAny(path, " \t'&()<>;|*?") {
		return `"` + path + `"`
	}
	return path
}
