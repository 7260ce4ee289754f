package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/queries"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

var (
	// kubernetesVerbs are those that Kubernetes itself checks. The last four are for URLs.
	kubernetesVerbs = strings.Fields(`get list watch create update patch delete deletecollection
		approve attest bind escalate impersonate proxy sign use post put head options`)

	verbSpelling = regexp.MustCompile(`^[^\s,;/]+$`)
	// resourceSpelling captures the resource, its group without a version, and its subresource.
	resourceSpelling = regexp.MustCompile(`^(\*|[\w-]+)(?:(?:\.v\d+(?:(?:alpha|beta)\d+)?)?(\.(?:\*|[\w.-]*)))?(/[^\s,;*]+)?$`)
)

// parseRequest rewrites the verb and the resource among a report's arguments.
func (a *app) parseRequest(args queries.Arguments) (err error) {
	if args["verb"] != "" {
		args["verb"], err = a.parseVerb(args["verb"])
	}
	if args["resource"] != "" && err == nil {
		args["resource"], err = parseResource(args["resource"])
	}
	return err
}

// parseVerb refuses what no request could be, since an empty answer would read as "nobody can".
// An unusual verb only gets a warning, because any program may check verbs of its own.
func (a *app) parseVerb(text string) (string, error) {
	if !verbSpelling.MatchString(text) {
		return "", usageError("%q is not one verb; write it like get or list", text)
	}
	verb := strings.ToLower(text)
	if verb == "*" || slices.Contains(kubernetesVerbs, verb) {
		return verb, nil
	}
	fmt.Fprintln(a.stderr, "warning:", suggest.Unknown("Kubernetes verb", text, kubernetesVerbs))
	return text, nil
}

// parseResource turns kubectl's spellings into RESOURCE[.GROUP][/SUBRESOURCE], and leaves a URL as it is.
func parseResource(text string) (string, error) {
	if strings.HasPrefix(text, "/") {
		return text, nil
	}
	parts := resourceSpelling.FindStringSubmatch(text)
	if parts == nil {
		return "", usageError("%q is not one resource; write it like secrets, pods/exec, deployments.apps/scale or /metrics", text)
	}
	resource, group, sub := parts[1], parts[2], parts[3]
	if dot := strings.Index(sub, "."); group == "" && dot >= 0 {
		// The group may also follow the subresource, as in deployments/scale.apps.
		sub, group = sub[:dot], sub[dot:]
	}
	return strings.ToLower(resource+group) + sub, nil
}
