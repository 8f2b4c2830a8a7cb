package redact

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/secret"
)

// In each line, a tulip is a secret. All else must stay.
var bindings = map[string]string{
	"a.py": `PASSWORD: Optional[str] = "tulip"
DB_PASS = b'tulip'
key = os.environ.get("SECRET_KEY", "tulip")
x = os.getenv("DB_PASSWORD") or "tulip"
password = os.getenv("LOGIN", default="tulip")
connect(user="alice", password="tulip", host="somewhere")
{"password": "tulip", "name": "alice"}
cfg["api_key"] = SecretStr("tulip")
def f(password: str = "tulip", mode="fast"): pass
DSN = "host=db user=app password=tulip dbname=shop"
URL = "redis://:tulip@cache:6379/0"
password = ("tulip"¶  "tulip")
user, password = "alice", "tulip"
connect(password, user="alice")
password: str = Field(default="tulip", title="Your word")
password: str = Field("tulip")
DB_PASSWORD_PROD = "tulip"
MYSQLPASSWORD = "tulip"
DSN = "Server=db;Uid=app;Pwd=tulip;"
password = input("Type it here")
password = row["column"]
password = password + b'\x00'; user_pass = '%s:%s' % pair
if password:¶    mode = "strict"
if password == "": return "missing"
raise Error("wrong password: try again")
token = "identifier"; use_password = "true"; secret = "localhost"; password = "8080"
PASSWORD_FIELD = "login"; PASSWORD = "password"; secret = "APP_SECRET"
connect(password=stored, token=args.token2)`,
	"a.go": `var password string = "tulip"
const JWTSecret = "tulip"
password, user := "tulip", "alice"
dbPass := []byte("tulip")
Config{Password: "tulip", User: "alice"}
cmp.Or(os.Getenv("DB_PASSWORD"), "tulip")
flag.String("password", "tulip", "what to log in with")
if password != "tulip" { return "denied" }
var ErrPassword = errors.New("too short")
type T struct { Password string ` + "`json:\"password\"`" + ` }`,
	"a.ts": `const apiKey: string | undefined = 'tulip'
const f = <input type="password" className="wide" />
const p = process.env.DB_PASSWORD ?? "tulip"
const q = process.env["API_TOKEN"] || "tulip"
const o = { clientSecret:¶  "tulip", key: "column1" }`,
	"a.rs": `const DB_PASS: &'static str = "tulip";
let password = String::from(r#"tulip"#);
env::var("API_KEY").unwrap_or_else(|_| "tulip".to_string());
env::var("API_KEY").expect("must be set");`,
	"A.java": `private static final String PASSWORD = "tulip";
@Value("${db.password:tulip}") String word;
source.setPassword("tulip");
map.put("password", "tulip");
System.getenv().getOrDefault("DB_PASS", "tulip");`,
	"a.c": `#define DB_PASSWORD "tulip"
static const char password[16] = "tulip";
std::string secret{"tulip"};
const char *p = getenv("DB_PASS") ? getenv("DB_PASS") : "tulip";`,
	"settings": "\ufeffpassword: tulip # ours\n" + `- name: DB_PASSWORD¶  value: tulip
DB: ${DB_PASSWORD:-tulip}
DB: ${DB_PASSWORD:?unset}
<server><id>main</id><password>tulip</password></server>
<property name="password" value="tulip"/>
ENV DB_PASSWORD tulip`,
	"a.rb": `DB_PASS = ENV.fetch("DB_PASS", "tulip")
password = params[:password]`,
	"a.kt": `val password: String = "tulip"`,
	"lost.tsx": `const A = () => <p>hi;¶const dbPassword: string = "tulip";
const A = () => <Card title="a">;¶const s = env.API_SECRET || "tulip";
const A = <Db password={"tulip"} />`,
	"a.vue": `<scrpt setup>¶const dbPassword: string = "tulip"¶</script>`,
	"a.php": `define('DB_PASSWORD', 'tulip');`,
}

func TestLiteralsBoundToATellingName(t *testing.T) {
	for file, cases := range bindings {
		for code := range strings.SplitSeq(cases, "\n") {
			code = strings.ReplaceAll(code, "¶", "\n")
			s := Secrets{toolchains: all.Toolchains}
			s.learnFile(file, code)
			if got := s.known.Source(code); got != strings.ReplaceAll(code, "tulip", secret.Mark) {
				t.Errorf("%s: %s\nbecame %s", file, code, got)
			}
		}
	}
}
