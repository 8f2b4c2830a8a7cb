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
	for _, form := range []string{"key sk-%", "ghp_%", `password := "%"`, `"apiKey": "%"`, "DB_PASSWORD=%", "Bearer %",
		`"Authorization": "Basic %"`, "http://a/b,redis://:%@db", "postgres://me:%@db/app",
		"redis://:%@db", "amqp://me:a#%@db", "me:%@tcp(db)/app", "host=db password=% user=me", "https://db/?token=%&a=1",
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
	var k Known
	k.AddFile("export DB_PASS=hunter2hunter2\nNODE_ENV=development\nSECRET=changeme\nKEY=/etc/tls/a.key\n" +
		"PWD=/home/me/Project\nUSE_TOKEN=true\nAUTH_HOST=localhost\nSECRET_PORT=5432\nTOKEN_TYPE=bearer\n" +
		`{"private_key_id": "0a1b2c3d4e", "name": "Shop Front 1"}` + "\npassword: 'two Words 3'\n" +
		"GOPRIVATE=example.com/acme\nA_PASSWORD=sunflowerpie # ours\r\nB_PASSWORD=one,two;3\n" +
		"WEBHOOK_URL=https://example.com/a1\nPIN_PASS=tulip\nSTRIPE=r8Kq02mZx7Lp\nCACHE=redis://:p%40ss9w@db\n")
	secrets := "hunter2hunter2|0a1b2c3d4e|two Words 3|sunflowerpie|one,two;3|https://example.com/a1|tulip|" +
		"r8Kq02mZx7Lp|p@ss9w"
	for value := range strings.SplitSeq(secrets, "|") {
		if got := k.Log("got " + value + "."); got != "got "+Mark+"." {
			t.Errorf("%s became %q", value, got)
		}
	}
	const harmless = "development changeme /etc/tls/a.key /home/me/Project true localhost 5432 bearer " +
		"Shop Front 1 example.com/acme tulips"
	if got := k.Log(harmless); got != harmless {
		t.Errorf("got %s", got)
	}
	if got := k.Source(`tulip = grow("tulip")`); got != `tulip = grow("[redacted]")` {
		t.Errorf("got %s", got)
	}
}

func TestPiecesOfASecret(t *testing.T) {
	var k Known
	k.AddPrivate("DB_PASSWORD=Madeup-password-77xq")
	for log, want := range map[string]string{
		"'Made...7xq\\n'":             "'[redacted]...[redacted]\\n'",
		"'x Madeup-pas…' is too long": "'x [redacted]…' is too long",
		"- word-77xq":                 "- [redacted]",
		"wrong password, waiting...":  "wrong password, waiting...",
	} {
		if got := k.Log(log); got != want {
			t.Errorf("%s became %s", log, got)
		}
	}
}
