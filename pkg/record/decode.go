package record

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient lets text that a shell re-encoded through; it becomes U+FFFD.
var lenient = jsontext.AllowInvalidUTF8(true)

// Decode returns the record on one line, or nil if its type is not known. It
// is for lines that were set aside; a code record's Body aliases line.
func Decode(line []byte) (Record, error) {
	t, err := typeOf(line)
	if err != nil {
		return nil, err
	}
	return decode(t, line)
}

// A handDecoded record reads our own spelling by itself, and leaves any other to the library.
type handDecoded interface {
	Record
	decode(line []byte) error
}

func decode(t Type, line []byte) (Record, error) {
	switch rec := newRecord(t).(type) {
	case nil:
		return nil, nil
	case *Sample:
		return new(sampleCodec).decode(line)
	case handDecoded:
		return rec, rec.decode(line)
	default:
		return rec, unmarshal(line, rec)
	}
}

// finish ends the decoding of a record by hand, and leaves line to the library if in has failed.
func finish[R any](in *scanner, line []byte, rec *R) error {
	if in.expect("}"); in.done() {
		return nil
	}
	*rec = *new(R)
	return unmarshal(line, rec)
}

func unmarshal[T any](line []byte, into T) error {
	if err := json.Unmarshal(line, into, lenient); err != nil {
		return explainJSON(err)
	}
	return nil
}

// explainJSON rewords the library's error, which speaks of Go types.
func explainJSON(err error) error {
	var semantic *json.SemanticError
	if !errors.As(err, &semantic) {
		var syntax *jsontext.SyntacticError
		if errors.As(err, &syntax) {
			return fmt.Errorf("bad JSON at column %d: %w", syntax.ByteOffset+1, syntax.Err)
		}
		return err
	}
	field := semantic.JSONPointer.LastToken()
	if errors.Is(err, strconv.ErrSyntax) || errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("field %q: %.40s is not a whole number that fits it", field, semantic.JSONValue)
	}
	if semantic.Err != nil {
		return fmt.Errorf("field %q: %w", field, semantic.Err)
	}
	return fmt.Errorf("field %q cannot be a JSON %v", field, semantic.JSONKind)
}

// typeOf returns a line's type. It is first, unless jq sorted the fields.
func typeOf(line []byte) (Type, error) {
	s := scanner{rest: line}
	if s.accept(`{"type":`) && line[len(line)-1] == '}' {
		if s.accept(`"sample"`) {
			return TypeSample, nil
		}
		if s.accept(`"stack"`) {
			return TypeStack, nil
		}
		if name, ok := s.plainString(); ok && len(name) > 0 {
			return Type(name), nil
		}
	}
	var head struct {
		Type Type `json:"type"`
	}
	if !bytes.HasPrefix(line, []byte("{")) {
		return "", fmt.Errorf("expected a JSON object, found %.40q", line)
	}
	if err := unmarshal(line, &head); err != nil {
		return "", err
	}
	if head.Type == "" {
		return "", errors.New(`the record has no "type"`)
	}
	return head.Type, nil
}

// compilationOf reads a JIT event only as far as its pid and compile id.
func compilationOf(line []byte) (pid PID, id CompileID, err error) {
	if ours := (scanner{rest: line}); ours.accept(`{"type":"inlining"`) {
		if pid, id := ours.id(`,"pid":`), ours.compileID(); pid != 0 && id != 0 && ours.mark(',') {
			return PID(pid), id, nil
		}
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(line), lenient)
	_, err = in.ReadToken()
	for err == nil && (pid == 0 || id == 0) && in.PeekKind() != '}' {
		var key jsontext.Token
		key, err = in.ReadToken()
		switch {
		case err != nil:
		case key.String() == "pid":
			err = json.UnmarshalDecode(in, &pid)
		case key.String() == "compile_id":
			err = json.UnmarshalDecode(in, &id)
		default:
			err = in.SkipValue()
		}
	}
	return pid, id, explainJSON(err)
}
