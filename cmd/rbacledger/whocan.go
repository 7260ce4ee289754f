package main

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/queries"
	"github.com/rbacledger/rbacledger/reports"
)

var (
	verbSpelling = regexp.MustCompile(`^[^\s,;/]+$`)
	// resourceSpelling captures the resource, its group without a version, and its subresource.
	resourceSpelling = regexp.MustCompile(`^(\*|[\w-]+)(?:(?:\.v\d+(?:(?:alpha|beta)\d+)?)?(\.(?:\*|[\w.-]*)))?(/[^\s,;*]+)?$`)
)

func (a *app) whoCanCommand() *cobra.Command {
	var format reports.Format
	var component, tag, namespace, name string
	cmd := &cobra.Command{
		Use:   "who-can VERB RESOURCE",
		Short: "List the subjects that hold a permission",
		Long: `List the subjects that hold a permission in the latest release of every component, matching wildcards as Kubernetes does.

RESOURCE is spelled as for kubectl: secrets, pods/exec, deployments.apps, deployments.apps/scale, or a URL such as /metrics.
A name without a group is looked for wherever Kubernetes serves it or the release names it; a trailing dot, as in
"services.", means the core group alone. "*" finds only those who hold that wildcard.

Rows show each grant as written. Without --namespace or --name they include subjects that are confined to some.
A namespace or name that is filled in at install time may be any.`,
		Example: `  rbacledger who-can list secrets
  rbacledger who-can create pods/exec --namespace kube-system
  rbacledger who-can get /metrics --component orchard --tag v0.11.0`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, words []string) error {
			args := queries.Arguments{"component": component, "tag": tag, "namespace": namespace, "name": name}
			for _, flag := range []string{"component", "tag", "namespace", "name"} {
				if cmd.Flags().Changed(flag) && args[flag] == "" {
					return usageError("--%s is empty", flag)
				}
			}
			if err := setRequest(args, words[0], words[1]); err != nil {
				return err
			}
			return a.report(cmd.Context(), "who-can", args, format)
		},
	}
	componentFlag(cmd, &component)
	tagFlag(cmd, &tag)
	formatFlag(cmd, &format)
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "only who can do it in this namespace")
	cmd.Flags().StringVar(&name, "name", "", "only who can do it to the object of this name")
	return cmd
}

// setRequest refuses what no request could be, since an empty answer would read as "nobody can".
func setRequest(args queries.Arguments, verb, resource string) error {
	parts := resourceSpelling.FindStringSubmatch(resource)
	switch isURL := strings.HasPrefix(resource, "/"); {
	case !verbSpelling.MatchString(verb):
		return usageError("%q is not one verb; write, for example, `who-can list secrets`", verb)
	case isURL && args["namespace"]+args["name"] != "":
		return usageError("a URL has no namespace and no name")
	case isURL:
	case parts == nil:
		return usageError("%q is not one resource; write it like secrets, pods/exec, deployments.apps/scale or /metrics", resource)
	case parts[2] == "" && strings.Contains(parts[3], "."):
		// The group may also follow the subresource, as in deployments/scale.apps.
		sub, group, _ := strings.Cut(parts[3], ".")
		resource = parts[1] + "." + group + sub
	default:
		resource = strings.Join(parts[1:], "")
	}
	args["verb"], args["resource"] = verb, resource
	return nil
}
