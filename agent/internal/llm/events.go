package llm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

var errBrokenOff = transient{errors.New("the model's reply broke off before its end"), -1}

// events reads a body of server-sent events as one "data: …" line for each. It
// drops comments, keep-alives and empty data, and fails on an error event.
type events struct {
	io.Closer
	endpoint *endpoint
	lines    *bufio.Reader
	pending  []byte
}

// next returns the data of the next event.
func (s *events) next() ([]byte, error) {
	for {
		var line []byte
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) && len(line) <= 4*maxReply {
			var piece []byte
			piece, err = s.lines.ReadSlice('\n')
			line = append(line, piece...)
		}
		name, data, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		data = bytes.TrimSpace(data)
		isData := string(name) == "data" || string(name) == "error"
		if isData && (json.Valid(data) || string(data) == "[DONE]") {
			if failure := s.endpoint.failureIn(data); failure != nil {
				return nil, failure
			}
			return data, nil
		}
		if errors.Is(err, io.EOF) {
			return nil, io.EOF
		} else if err != nil || isData && len(data) > 0 {
			return nil, errBrokenOff
		}
	}
}

func (s *events) Read(p []byte) (int, error) {
	if len(s.pending) == 0 {
		data, err := s.next()
		if err != nil {
			return 0, err
		}
		s.pending = fmt.Appendf(nil, "data: %s\n\n", data)
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

// decodeNext reads the next event into a value. The end of the stream is an
// error, since only an event can say that a reply is whole.
func decodeNext(next func() ([]byte, error), event any) error {
	data, err := next()
	if err == nil {
		err = json.Unmarshal(data, event)
	}
	// New kinds of event may come at any time, and use the same names for other things.
	if _, reshaped := errors.AsType[*json.UnmarshalTypeError](err); reshaped || err == nil {
		return nil
	}
	_, isTransient := errors.AsType[transient](err)
	if _, refused := errors.AsType[*refusal](err); refused || isTransient {
		return err
	}
	return errBrokenOff
}
