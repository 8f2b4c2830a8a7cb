package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func framed(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

var last = framed(`{"jsonrpc":"2.0","method":"last"}`)

// drain reads to the end, and returns the method of the last message.
func drain(t *testing.T, in io.Reader, out io.Writer) (method string) {
	ended := false
	f := &frames{in: bufio.NewReader(in), out: out, ended: func() { ended = true }}
	for {
		message, _, err := f.Read(t.Context())
		if err != nil {
			if !ended {
				t.Fatalf("the end was not told of: %v", err)
			}
			return method
		}
		if request, ok := message.(jsonrpc2.RequestMessage); ok {
			method = request.Method()
		}
	}
}

// No body, and no noise without a length, costs the message after it. Each refusal is itself a message.
func FuzzFrames(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"a","params":{}}`, "Content-Type: x\r\n\r\n")
	f.Add(`{"jsonrpc":"2.0","id":`, "content-length: 3\n\n[1]Content-Length: -1\r\n\r\nContent-Length: 99999999999\r\n\r\n")
	f.Fuzz(func(t *testing.T, body, noise string) {
		var out bytes.Buffer
		got := drain(t, strings.NewReader(framed(body)+noise+last), &out)
		if got != "last" && !strings.Contains(strings.ToLower(noise), "content-length") {
			t.Fatalf("the last message was %q", got)
		}
		for refusals := (&frames{in: bufio.NewReader(&out), out: io.Discard}); ; {
			refusal, err := refusals.body()
			if err != nil {
				break
			}
			if !bytes.HasPrefix(refusal, []byte(`{"jsonrpc":"2.0","id":`)) || !bytes.HasSuffix(refusal, []byte("}}")) {
				t.Fatalf("it sent %q", refusal)
			}
		}
	})
}

// filler is an endless body, which notes what had been answered before its first byte was read.
type filler struct {
	out    *bytes.Buffer
	before *string
}

func (f *filler) Read(p []byte) (int, error) {
	if f.before == nil {
		f.before = new(f.out.String())
	}
	return len(p), nil
}

func TestOversizedMessageIsRefusedBeforeItIsRead(t *testing.T) {
	var out bytes.Buffer
	body := &filler{out: &out}
	in := io.MultiReader(strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n", MaxMessage+1)), io.LimitReader(body, MaxMessage+1), strings.NewReader(last))
	if got := drain(t, in, &out); got != "last" || !strings.Contains(*body.before, "larger than 64 MB") {
		t.Errorf("the last message was %q, and the answer %q", got, *body.before)
	}
}
