package directory

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// replace writes a file so that a reader finds all of it, or none.
func (d *Directory) replace(name string, write func(io.Writer) error) error {
	draft := d.File(fmt.Sprintf("%s.%d.tmp", name, os.Getpid()))
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = rename(draft, d.File(name))
	}
	if err != nil {
		os.Remove(draft)
	}
	return err
}

// rename tries for a second or two, since Windows cannot replace a file that an
// antivirus program or an indexer has open.
func rename(from, to string) error {
	err := os.Rename(from, to)
	for pause := time.Millisecond; err != nil && runtime.GOOS == "windows" && pause < time.Second; pause *= 2 {
		time.Sleep(pause)
		err = os.Rename(from, to)
	}
	return err
}

// CopyFile makes a private copy of a file, unless to is that very file.
func CopyFile(to, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	source, _ := in.Stat()
	if target, err := os.Stat(to); err == nil && os.SameFile(source, target) {
		return nil
	}
	return WriteFile(to, func(w io.Writer) (int64, error) { return io.Copy(w, in) })
}

// WriteFile writes a private file, and makes its folder if need be.
func WriteFile(path string, content func(io.Writer) (int64, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = content(f); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}
