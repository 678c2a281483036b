package extract

import (
	"github.com/hotasm/hotasm/pkg/internal/spool"
	"github.com/hotasm/hotasm/pkg/record"
)

// A merger holds code that another input may describe too, so that each block
// gets one record. The zero value is ready to use.
type merger struct {
	blocks    []*heldCode // in order of arrival
	byKey     map[codeKey]*heldCode
	hasBodies map[record.PID]bool // of compilations
	bodies    spool.Spool
	buf       []byte
}

type heldCode struct {
	code    *record.Code // without its body
	body    spool.Ref
	written bool
}

// A codeKey is a compile id, or for a block that has none, its start.
type codeKey struct {
	compilation
	start record.Addr
}

func keyOf(code *record.Code) codeKey {
	key := codeKey{compilation: compilation{code.PID, code.CompileID}}
	if code.CompileID == 0 {
		key.start = code.Start
	}
	return key
}

// isSameBlock tells, of two records with one key, whether they are about one
// block. Logs of different runs can share a pid, or have none.
func isSameBlock(a, b *record.Code) bool {
	switch {
	case a.CompileID == 0:
		return a.Name == b.Name || a.Origin != b.Origin && a.ID == b.ID
	case a.Origin == record.OriginMemory || b.Origin == record.OriginMemory:
		return true
	}
	return a.Name == b.Name && (a.ID == b.ID && a.Start != 0 || a.PID != 0 && (a.Start == 0) != (b.Start == 0))
}

func (m *merger) find(code *record.Code) *heldCode {
	if h := m.byKey[keyOf(code)]; h != nil && isSameBlock(h.code, code) {
		return h
	}
	return nil
}

func (m *merger) has(code *record.Code) bool { return m.find(code) != nil }

// expect notes that code is about to be added.
func (m *merger) expect(code *record.Code) {
	if m.byKey == nil {
		m.byKey, m.hasBodies = map[codeKey]*heldCode{}, map[record.PID]bool{}
	}
	if code.Kind == record.KindNMethod && len(code.Body) > 0 {
		m.hasBodies[code.PID] = true
	}
}

// add holds code, and keeps no reference to it.
func (m *merger) add(code *record.Code) (err error) {
	m.expect(code)
	h, own := m.find(code), *code
	if h != nil && h.written && (code.Fault == 0 || h.code.Fault != 0) {
		return nil
	}
	if h == nil || h.written { // only the place of a crash is worth a second record
		h = &heldCode{code: &own}
		m.blocks, m.byKey[keyOf(code)] = append(m.blocks, h), h
	} else if len(code.Body) == 0 && (h.code.Outranks(code) || h.code.Start == code.Start) {
		h.code = record.Merge(h.code, code) // the body stays where it is
		return nil
	} else {
		if err := m.load(h); err != nil {
			return err
		}
		h.code = record.Merge(h.code, code)
	}
	h.body, err = m.bodies.Add(h.code.Body)
	h.code.Body = nil
	return err
}

// finish writes code at once, merged with what is held of it.
func (m *merger) finish(code *record.Code, write func(record.Record) error) error {
	h := m.find(code)
	switch {
	case h == nil:
		h = new(heldCode)
		m.byKey[keyOf(code)] = h
	case h.written:
		return nil
	default:
		if err := m.load(h); err != nil {
			return err
		}
		code = record.Merge(h.code, code)
	}
	err := write(code)
	h.code, h.written, code.Body = code, true, nil
	return err
}

// load gives h its body, until the next call.
func (m *merger) load(h *heldCode) (err error) {
	m.buf, err = m.bodies.Get(h.body, m.buf)
	h.code.Body = m.buf
	return err
}

// flush writes all that is held.
func (m *merger) flush(write func(record.Record) error) error {
	for _, h := range m.blocks {
		if h.written {
			continue
		}
		if err := m.load(h); err != nil {
			return err
		}
		if err := write(h.code); err != nil {
			return err
		}
		h.code.Body = nil
	}
	return nil
}

func (m *merger) close() { m.bodies.Close() }
