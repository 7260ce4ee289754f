package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/queries"
	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

var (
	// kubernetesVerbs are those that Kubernetes itself checks. The last four are for URLs.
	kubernetesVerbs = strings.Fields(`get list watch create update patch delete deletecollection
		approve attest bind escalate impersonate proxy sign use post put head options`)

	verbSpelling = regexp.MustCompile(`^[^\s,;/]+$`)
)

// parseRequest normalizes the verb and the resource in a report's arguments.
func (a *app) parseRequest(args queries.Arguments) (err error) {
	if args["verb"] != "" {
		args["verb"], err = a.parseVerb(args["verb"])
	}
	if args["resource"] != "" && err == nil {
		args["resource"], err = parseResource(args["resource"])
	}
	return err
}

// parseVerb refuses text that cannot be a verb, since an empty answer would read as "nobody can". An unusual verb only
// gets a warning, because any program may check verbs of its own.
func (a *app) parseVerb(text string) (string, error) {
	if !verbSpelling.MatchString(text) {
		return "", usageError("%q is not one verb; write it like get or list", text)
	}
	verb := strings.ToLower(text)
	if verb == permission.All || slices.Contains(kubernetesVerbs, verb) {
		return verb, nil
	}
	fmt.Fprintln(a.stderr, "warning:", suggest.Unknown("Kubernetes verb", text, kubernetesVerbs))
	return text, nil
}

func parseResource(text string) (string, error) {
	resource, err := permission.Normalize(text)
	if err != nil {
		return "", suggest.Usage(err)
	}
	return resource, nil
}
