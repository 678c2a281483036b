package record

func (s *Symbol) appendJSON(dst []byte) []byte {
	dst = appendNonZero(append(dst, `{"type":"symbol"`...), `,"pid":`, int64(s.PID))
	dst = appendNonEmpty(appendString(append(dst, `,"name":`...), s.Name), `,"module":`, s.Module)
	dst = appendAddr(appendAddr(dst, `,"start":`, s.Start), `,"end":`, s.End)
	if c := s.Code; c != nil {
		dst = appendAddr(appendString(append(dst, `,"code":{"arch":`...), string(c.Arch)), `,"offset":`, c.Offset)
		dst = appendString(append(dst, `,"bytes":`...), c.Bytes)
		dst = append(appendList(dst, `,"callees":[`, c.Callees, appendCallee), '}')
	}
	return append(dst, '}')
}

func appendCallee(dst []byte, c Callee) []byte {
	return append(appendString(append(appendAddr(dst, `{"addr":`, c.Addr), `,"name":`...), c.Name), '}')
}

func (s *Symbol) decode(line []byte) error {
	in := newTextScanner(line)
	in.expect(`{"type":"symbol"`)
	*s = Symbol{PID: PID(in.id(`,"pid":`)), Name: in.text(`,"name":`), Module: in.text(`,"module":`), Start: in.addrOf(`,"start":`), End: in.addrOf(`,"end":`)}
	if in.accept(`,"code":{"arch":`) {
		s.Code = &NativeCode{Arch: Arch(in.string()), Offset: in.addrOf(`,"offset":`), Bytes: in.text(`,"bytes":`)}
		if in.accept(`,"callees":`) {
			s.Code.Callees = parseList(&in, nil, parseCallee)
		}
		in.expect("}")
	}
	return finish(&in.scanner, line, s)
}

func parseCallee(in *textScanner) Callee {
	in.expect(`{"addr":`)
	c := Callee{Addr: in.addr(), Name: in.text(`,"name":`)}
	in.expect("}")
	return c
}
