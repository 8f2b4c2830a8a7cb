package llm

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// The paths of OpenAI's two APIs, under a base.
const (
	chatPath      = "/chat/completions"
	responsesPath = "/responses"
)

// A base is model.base_url, taken apart.
type base struct{ url.URL }

func parseBase(address, fallback string) base {
	u, err := url.Parse(cmp.Or(address, fallback))
	if err != nil {
		return base{} // the settings hold no such URL, and a request to none fails by name
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return base{*u}
}

// without drops the path of an API, which people often paste with the base.
func (b base) without(suffixes ...string) base {
	for _, suffix := range suffixes {
		b.Path = strings.TrimSuffix(b.Path, suffix)
	}
	return b
}

// at returns the address with another path. The query stays.
func (b base) at(path string) *url.URL {
	b.Path, b.RawPath = path, ""
	return &b.URL
}

var (
	deploymentPath = regexp.MustCompile(`^(.*/openai)/deployments/([^/]+)$`)
	azureHost      = regexp.MustCompile(`(?i)\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$`)
)

// deployment returns the Azure deployment that the path names, or "".
func (b base) deployment() string {
	if parts := deploymentPath.FindStringSubmatch(b.Path); parts != nil {
		return parts[2]
	}
	return ""
}

// isAzure goes by the form of the address as well as its host, since Azure is often behind a gateway.
func (b base) isAzure() bool {
	return b.deployment() != "" || b.Query().Has("api-version") || azureHost.MatchString(b.Hostname())
}

// routes lists where an API may be served for a model.
func (b base) routes(api, model string) routes {
	if b.isAzure() && b.Path == "" {
		b.Path = "/openai"
	}
	if b.isAzure() && (b.deployment() != "" || strings.HasSuffix(b.Path, "/openai")) {
		return b.azureRoutes(api, model)
	}
	given, versioned := b.at(b.Path+api), b.at(b.Path+"/v1"+api)
	if bare, ok := strings.CutSuffix(b.Path, "/v1"); ok {
		return routes{given, b.at(bare + api)}
	} else if b.Path == "" {
		return routes{versioned, given}
	}
	return routes{given, versioned}
}

// azureRoutes knows that a dated API serves chat under a deployment and
// Responses beside the deployments, and that /v1 serves both and takes no date.
func (b base) azureRoutes(api, model string) routes {
	root := deploymentPath.ReplaceAllString(b.Path, "$1")
	v1, query := b.at(root+"/v1"+api), b.Query()
	query.Del("api-version")
	v1.RawQuery = query.Encode()
	switch {
	case api == responsesPath && b.deployment() != "":
		return routes{v1, b.at(root + api)} // the date that came with a deployment may be older than this API
	case b.deployment() != "":
		return routes{b.at(b.Path + api), v1}
	case !b.Query().Has("api-version"):
		return routes{v1}
	case api == responsesPath:
		return routes{b.at(root + api), v1}
	}
	return routes{b.at(root + "/deployments/" + model + api), v1}
}

// routes are the addresses of one API that are still worth trying, the likeliest first. All are on one host.
type routes []*url.URL

// try sends to each address until one speaks the API, and from then on only to that one.
func (r *routes) try(send func(*url.URL) (Response, error)) (Response, error) {
	var first error
	for _, address := range *r {
		response, err := send(address)
		if err == nil {
			*r = routes{address}
		}
		if refused, ok := errors.AsType[*refusal](err); !ok || !refused.wrongURL {
			return response, err
		}
		first = cmp.Or(first, err)
	}
	return Response{}, first
}
