package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestHeaderValuesAreNeverShown(t *testing.T) {
	s, err := loadFiles(t, "[model.headers]\nX-Team = ' tulip '", "model.headers = { X-Team = 'tulip-2' }")
	if err != nil || s.Model.Headers["X-Team"] != "tulip" || len(s.Warnings) != 1 {
		t.Fatalf("got %+v, %v", s, err)
	}
	shown := fmt.Sprintf("%+v", s)
	for _, k := range Keys {
		shown += k.Shown(&s)
	}
	if strings.Contains(shown, "tulip") || !strings.Contains(shown, "X-Team") {
		t.Errorf("shown: %s", shown)
	}
}

func TestBadHeadersAreRefusedWithoutTheirValues(t *testing.T) {
	for value, want := range map[string]string{
		`"X-Team: tulip"`:              "must be a table",
		`["X-Team: tulip"]`:            "must be a table",
		`{ "X-Team: tulip" = "" }`:     "no header can have",
		`{ X-Team = "tulip\r\nX: y" }`: "one line of text",
		`{ X-Team = ["tulip"] }`:       "one line of text",
		`{ Host = "tulip" }`:           "cannot set Host",
		`{ X-A = "tulip", x-a = "b" }`: "twice",
		`{ X-Team = tulip }`:           "config.toml:2",
	} {
		_, err := loadFiles(t, "[model]\nheaders = "+value, "")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "tulip") {
			t.Errorf("%s: %v, want %s", value, err, want)
		}
	}
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	t.Setenv("SELFREPAIR_BASE_URL", "http://127.0.0.1:2/v1")
	for beside, withheld := range map[string]bool{"": false, "http://127.0.0.1:2": false, "http://127.0.0.1:1": true} {
		s, err := loadFiles(t, fmt.Sprintf("[model]\nbase_url = %q\nheaders = { X-Team = 'tulip' }", beside), "")
		if err != nil || s.Model.HeadersWithheld != withheld || (len(s.Warnings) == 1) != withheld {
			t.Errorf("beside %q: %+v, %v", beside, s, err)
		}
	}
}
