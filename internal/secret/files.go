package secret

import (
	"path"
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
