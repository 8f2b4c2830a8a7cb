package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

// MaxMessage is the largest message that is read.
const MaxMessage = 64 << 20

// frames is a jsonrpc2.Stream that answers a malformed or oversized message and
// reads on, where the library's own would hang up.
type frames struct {
	in *bufio.Reader
	// ended is called when no more can be read or written.
	ended func()

	mu  sync.Mutex // guards out
	out io.Writer
}

func (f *frames) Read(context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := f.body()
		if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
			f.refuse(refusal)
			continue
		} else if err != nil {
			f.ended()
			return nil, 0, err
		}
		if !json.Valid(body) {
			f.refuse(jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not JSON"))
			continue
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, int64(len(body)), nil
		}
		f.refuse(jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "the message is not JSON-RPC: %v", err))
	}
}

func (f *frames) body() ([]byte, error) {
	length := int64(-1)
	for seen := false; ; {
		line, err := f.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		header := strings.ToLower(strings.TrimSpace(string(line)))
		if header == "" && seen {
			break
		}
		seen = seen || header != ""
		// The header may follow the remains of a message whose length was wrong.
		if _, value, ok := strings.Cut(header, "content-length:"); ok {
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil {
				length = -1
			}
		}
	}
	if length < 0 {
		return nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message has no valid Content-Length")
	}
	if length > MaxMessage {
		f.refuse(jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "the message is larger than %d MB", MaxMessage>>20))
		if _, err := io.CopyN(io.Discard, f.in, length); err != nil {
			return nil, err
		}
		return f.body()
	}
	body := make([]byte, length)
	_, err := io.ReadFull(f.in, body)
	return body, err
}

func (f *frames) refuse(e *jsonrpc2.Error) {
	text, _ := json.Marshal(e.Message)
	_, _ = f.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%s}}`, e.Code, text))
}

func (f *frames) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	return f.write(jsonrpc2.AppendMessage(nil, message))
}

func (f *frames) write(body []byte) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.out.Write(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(body), body))
	if err != nil {
		f.ended()
	}
	return int64(n), err
}

func (f *frames) Close() error { return nil }
