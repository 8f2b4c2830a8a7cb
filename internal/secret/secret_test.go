package secret

import (
	"strings"
	"testing"
)

func TestFile(t *testing.T) {
	for want, paths := range map[bool]string{
		true:  ".env web/.env.local prod.env .npmrc a/id_rsa tls/server.KEY secrets.yaml .aws/config credentials.json config/secrets.prod.yml .env-test client_secret_1.json a.tfstate.backup",
		false: "env.go credentials.go secrets.go internal/secret/secret.go keys.go environment.ts",
	} {
		for path := range strings.FieldsSeq(paths) {
			if File(path) != want {
				t.Errorf("File(%q) is not %t", path, want)
			}
		}
	}
}

func TestRedact(t *testing.T) {
	x := strings.Repeat("X", 36)
	for _, form := range []string{"key sk-%", "ghp_%", `password := "%"`, `"apiKey": "%"`, "DB_PASSWORD=%", "Bearer %", "postgres://me:%@db/app",
		"-----BEGIN RSA PRIVATE KEY-----\r\n%\r\n%\r\n-----END RSA PRIVATE KEY-----\n", "known %-known"} {
		got := Redact(strings.ReplaceAll(form, "%", x), x+"-known")
		if strings.Contains(got, "XX") || strings.Count(got, "\n") != strings.Count(form, "\n") || Redact(got) != got {
			t.Errorf("%q became %q", form, got)
		}
	}
	for _, code := range []string{`password := os.Getenv("PASSWORD")`, "TOKEN=$(cat file)", `"postgres://%s:%s@%s"`, "http://localhost:8080/a", "task-runner-with-a-very-long-name"} {
		if got := Redact(code, "a"); got != code {
			t.Errorf("%q became %q", code, got)
		}
	}
}

func TestValues(t *testing.T) {
	text := "export DB_PASS=hunter2hunter2\nNODE_ENV=development\nSECRET=changeme\nKEY=/etc/tls/a.key\nPWD=/home/me/Project\n" +
		`{"private_key_id": "0a1b2c3d4e", "name": "Shop Front 1"}` + "\npassword: 'two Words 3'\n" +
		"GOPRIVATE=example.com/acme\nA_PASSWORD=sunflowerpie # ours\r\nB_PASSWORD=one,two;3\nWEBHOOK_URL=https://example.com/a1\n"
	if got := strings.Join(Values(text), "|"); got != "hunter2hunter2|0a1b2c3d4e|two Words 3|sunflowerpie|one,two;3|https://example.com/a1" {
		t.Errorf("got %s", got)
	}
}
