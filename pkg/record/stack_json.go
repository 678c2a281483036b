package record

func (s *Stack) appendJSON(dst []byte) []byte {
	dst = appendNonZero(append(dst, `{"type":"stack"`...), `,"pid":`, int64(s.PID))
	dst = appendInt(dst, `,"id":`, int64(s.ID))
	dst = appendNonZero(appendNonZero(dst, `,"parent":`, int64(s.Parent)), `,"site":`, int64(s.Site))
	dst = appendNonEmpty(dst, `,"cut":`, string(s.Cut))
	return append(appendIf(dst, s.Virtual, `,"virtual":true`), '}')
}

// decode leaves a root that is cut, and any other spelling, to the library.
func (s *Stack) decode(line []byte) error {
	in := scanner{rest: line}
	in.expect(`{"type":"stack"`)
	*s = Stack{PID: PID(in.id(`,"pid":`)), ID: StackID(in.id(`,"id":`)), Parent: StackID(in.id(`,"parent":`)), Site: SiteID(in.id(`,"site":`))}
	return finish(&in, line, s)
}

func (s *Site) appendJSON(dst []byte) []byte {
	dst = appendNonZero(append(dst, `{"type":"site"`...), `,"pid":`, int64(s.PID))
	dst = appendInt(dst, `,"id":`, int64(s.ID))
	if s.Addr != 0 {
		dst = appendAddr(dst, `,"addr":`, s.Addr)
	}
	dst = appendNonZero(dst, `,"time_us":`, int64(s.Time))
	dst = appendNonEmpty(dst, `,"source":`, string(s.Source))
	dst = appendNonZero(dst, `,"level":`, int64(s.Level))
	dst = appendNonEmpty(dst, `,"code":`, string(s.Code))
	dst = appendList(dst, `,"java":[`, s.Java, appendPosition)
	return append(appendNonEmpty(appendNonEmpty(dst, `,"symbol":`, s.Symbol), `,"module":`, s.Module), '}')
}

func appendPosition(dst []byte, p Position) []byte {
	dst = appendInt(appendString(append(dst, `{"method":`...), p.Method), `,"bci":`, int64(p.BCI))
	return append(appendNonZero(dst, `,"line":`, int64(p.Line)), '}')
}

func (s *Site) decode(line []byte) error {
	in := newTextScanner(line)
	in.expect(`{"type":"site"`)
	*s = Site{PID: PID(in.id(`,"pid":`)), ID: SiteID(in.id(`,"id":`))}
	s.Addr, s.Time, s.Source = in.addrOf(`,"addr":`), Micros(in.number(`,"time_us":`)), Source(in.text(`,"source":`))
	s.Level, s.Code = int(in.number(`,"level":`)), CodeID(in.text(`,"code":`))
	if in.accept(`,"java":`) {
		s.Java = parseList(&in, nil, parsePosition)
	}
	s.Symbol, s.Module = in.text(`,"symbol":`), in.text(`,"module":`)
	return finish(&in.scanner, line, s)
}

func parsePosition(in *textScanner) Position {
	in.expect(`{"method":`)
	p := Position{Method: in.string(), BCI: int(in.number(`,"bci":`)), Line: int(in.number(`,"line":`))}
	in.expect("}")
	return p
}
