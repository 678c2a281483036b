package directory

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/hotasm/hotasm/pkg/record"
)

// SavedNames returns the names from the time of the capture, or nil if there are none.
func (d *Directory) SavedNames() ([]record.Record, error) {
	f, err := os.Open(d.File(SymbolsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names := []record.Record{}
	in := record.NewReader(f, f.Name())
	for in.Scan() {
		rec, err := in.Decode()
		if err != nil {
			return nil, err
		}
		switch rec.(type) {
		case *record.Symbol, *record.Warning:
			names = append(names, rec)
		}
	}
	if in.Err() != nil {
		return nil, in.Err()
	}
	return names, nil
}

// SaveNames keeps the names of native code, for a replay on another machine.
func (d *Directory) SaveNames(names []record.Record) error {
	return d.replace(SymbolsName, func(file io.Writer) error {
		w := record.NewWriter(file)
		for _, rec := range names {
			w.Write(rec)
		}
		return w.Flush()
	})
}
