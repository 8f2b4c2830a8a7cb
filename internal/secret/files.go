package secret

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// File reports whether a path, with "/", names a file that exists to hold secrets.
// It is asked about every file of a project, so it uses no regular expression.
func File(name string) bool {
	name = strings.ToLower(name)
	base, extension := path.Base(name), path.Ext(name)
	switch extension {
	case ".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".htpasswd", ".s3cfg", ".vault-token", ".dockercfg",
		".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".tfvars", ".tfstate":
		return true
	case "", ".json", ".yaml", ".yml", ".toml", ".ini", ".xml", ".csv", ".txt", ".properties":
		stem := strings.TrimPrefix(strings.TrimSuffix(base, extension), ".")
		if first, _, _ := strings.Cut(stem, "."); first == "credentials" || first == "kubeconfig" || first == "_netrc" ||
			(first == "secret" || first == "secrets") && extension != "" ||
			extension == ".json" && hasPrefix(stem, "service-account", "service_account", "serviceaccount", "client_secret") {
			return true
		}
	}
	if hasPrefix(base, ".env.", ".env-", ".env_", ".dev.vars", ".secrets", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519") || strings.Contains(base, ".tfstate.") || strings.Contains(base, ".tfvars.") {
		return true
	}
	for dir := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains([]string{".ssh", ".aws", ".gnupg", ".kube", ".docker", ".secrets"}, dir) {
			return true
		}
	}
	return false
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

var (
	setting    = regexp.MustCompile(`(?m)([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'{\[].*?)(?:[ \t]+#.*)?[ \t\r]*$)`)
	secretName = regexp.MustCompile(`(?i)key$|secret|token|passw|pass$|passphrase|_pwd|credential|private_?key|webhook|dsn$|salt$`)
	// ordinary is a path, a reference or a short word, such as "postgres" or a placeholder, which source may hold by chance.
	ordinary = regexp.MustCompile(`^(?i:[a-z_-]{0,9}|development|production|placeholder|your[_-].*|[~.]?/.*|\$[{(].*)$`)
)

// Values returns the secrets among the settings in a text, such as a dotenv file or an environment.
// A log may print one with nothing around it to say what it is.
func Values(text string) (values []string) {
	for _, m := range setting.FindAllStringSubmatch(text, 1000) {
		if value := m[2] + m[3] + m[4]; secretName.MatchString(m[1]) && len(value) >= minKnown && !ordinary.MatchString(value) {
			values = append(values, value)
		}
	}
	return values
}
