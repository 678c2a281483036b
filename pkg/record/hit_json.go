package record

import (
	"errors"
	"math"
)

func (h *Hit) appendJSON(dst []byte) []byte {
	dst = appendNonZero(append(dst, `{"type":"hit"`...), `,"pid":`, int64(h.PID))
	dst = appendAddr(dst, `,"addr":`, h.Addr)
	dst = appendString(append(dst, `,"event":`...), h.Event)
	dst = appendPeriod(appendInt(dst, `,"samples":`, h.Samples), h.Period)
	dst = appendNonEmpty(appendNonEmpty(dst, `,"source":`, string(h.Source)), `,"code":`, string(h.Code))
	dst = appendNonEmpty(appendNonEmpty(dst, `,"symbol":`, h.Symbol), `,"module":`, h.Module)
	if h.Offset != 0 {
		dst = appendAddr(dst, `,"offset":`, h.Offset)
	}
	dst = appendNonEmpty(dst, `,"reason":`, h.Reason)
	return append(appendNonZero(appendNonZero(dst, `,"stack":`, int64(h.Stack)), `,"tid":`, int64(h.TID)), '}')
}

func (h *Hit) decode(line []byte) error {
	if h.parse(newTextScanner(line)) {
		return nil
	}
	*h = Hit{Samples: -1}
	if err := unmarshal(line, h); err != nil {
		return err
	}
	if h.Samples < 0 {
		return errors.New(`the hit needs a "samples" count of 0 or more`)
	}
	return nil
}

// parse reports whether the hit was spelled as appendJSON spells it.
func (h *Hit) parse(in textScanner) bool {
	in.expect(`{"type":"hit"`)
	*h = Hit{PID: PID(in.id(`,"pid":`))}
	in.expect(`,"addr":`)
	h.Addr, h.Event = in.addr(), in.text(`,"event":`)
	in.expect(`,"samples":`)
	h.Samples = in.integer(0, math.MaxInt64)
	if in.accept(`,"period":`) {
		h.Period = uint64(in.integer(0, math.MaxInt64))
	}
	h.Source, h.Code = Source(in.text(`,"source":`)), CodeID(in.text(`,"code":`))
	h.Symbol, h.Module, h.Offset = in.text(`,"symbol":`), in.text(`,"module":`), in.addrOf(`,"offset":`)
	h.Reason, h.Stack, h.TID = in.text(`,"reason":`), StackID(in.id(`,"stack":`)), TID(in.id(`,"tid":`))
	in.expect("}")
	return in.done()
}

func (s *Slice) appendJSON(dst []byte) []byte {
	dst = appendNonZero(appendNonZero(append(dst, `{"type":"slice"`...), `,"pid":`, int64(s.PID)), `,"tid":`, int64(s.TID))
	dst = appendString(append(dst, `,"event":`...), s.Event)
	dst = appendInt(appendInt(dst, `,"start_us":`, int64(s.Start)), `,"end_us":`, int64(s.End))
	dst = appendNonZero(appendString(append(dst, `,"source":`...), string(s.Source)), `,"level":`, int64(s.Level))
	return append(appendInt(dst, `,"samples":`, s.Samples), '}')
}

func (s *Slice) decode(line []byte) error {
	in := newTextScanner(line)
	in.expect(`{"type":"slice"`)
	*s = Slice{
		PID: PID(in.id(`,"pid":`)), TID: TID(in.id(`,"tid":`)), Event: in.text(`,"event":`),
		Start: Micros(in.number(`,"start_us":`)), End: Micros(in.number(`,"end_us":`)),
		Source: Source(in.text(`,"source":`)), Level: int(in.number(`,"level":`)), Samples: in.number(`,"samples":`),
	}
	return finish(&in.scanner, line, s)
}
