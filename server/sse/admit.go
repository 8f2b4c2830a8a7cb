package sse

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent"
	"selfrepair/internal/config"
)

// admit lets through only those who have the token, and no web page that was not named at the start.
func (s *server) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		if !s.ownHost(r) {
			fail(w, refuse(http.StatusForbidden, "the host %q is not this server's; start it with --allow-host to accept that name", r.Host))
			return
		}
		if origin != "" && !strings.EqualFold(origin, "http://"+r.Host) {
			if !slices.ContainsFunc(s.Origins, func(allowed string) bool { return strings.EqualFold(strings.TrimRight(allowed, "/"), origin) }) {
				fail(w, refuse(http.StatusForbidden, "the origin %q is not allowed; start the server with --allow-origin to accept it", origin))
				return
			}
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Expose-Headers", "Location, Retry-After, X-Run-Id")
			// A browser asks first, and without the token.
			if r.Method == http.MethodOptions {
				header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
				header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID, Prefer")
				w.WriteHeader(http.StatusNoContent)
				return
			}
		}
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.Token))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			header.Set("WWW-Authenticate", "Bearer")
			fail(w, refuse(http.StatusUnauthorized, "send the header Authorization: Bearer TOKEN, with SELFREPAIR_TOKEN or the token that the server printed"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// ownHost keeps out a page whose own name has been made to lead to this machine.
func (s *server) ownHost(r *http.Request) bool {
	bare := func(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }
	host := bare(r.Host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return host == "localhost" || net.ParseIP(host).IsLoopback() || local != nil && host == bare(local.String()) ||
		slices.ContainsFunc(s.Hosts, func(allowed string) bool { return bare(allowed) == host })
}

func (s *server) covers(dir string) bool {
	return slices.ContainsFunc(s.Folders, func(folder string) bool { return config.Within(folder, dir) })
}

// open returns the project that holds a request's folder.
func (s *server) open(name string) (*agent.Project, error) {
	if name == "" && len(s.Folders) > 1 {
		return nil, refuse(http.StatusBadRequest, "name a dir: this server has several folders")
	}
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = nil
		for _, folder := range s.Folders {
			candidates = append(candidates, filepath.Join(folder, name))
		}
		candidates = append(candidates, name) // as it was written at the start
	}
	err := refuse(http.StatusForbidden, "%s is outside the folders that this server was started with", name)
	for _, dir := range candidates {
		if dir = config.Canonical(dir); !s.covers(dir) {
			continue
		}
		if info, statErr := os.Stat(dir); statErr != nil || !info.IsDir() {
			err = refuse(http.StatusNotFound, "there is no folder %s", name)
			continue
		}
		if root := agent.RootFor(dir, s.Project); !s.covers(root) {
			return nil, refuse(http.StatusForbidden, "%s is part of the project in %s, which is outside the folders that this server was started with", dir, root)
		}
		project, err := s.openAt(agent.RootFor(dir, s.Project), false)
		if err != nil {
			return nil, err
		}
		return project.From(dir), nil
	}
	return nil, err
}

func (s *server) openAt(root string, empty bool) (*agent.Project, error) {
	options := s.Project
	options.Empty = empty
	project, err := s.keeper.Open(root, options)
	if err != nil {
		return nil, refusal{http.StatusUnprocessableEntity, err}
	}
	return project, nil
}
