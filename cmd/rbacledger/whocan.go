package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/queries"
	"github.com/rbacledger/rbacledger/reports"
)

func (a *app) whoCanCommand() *cobra.Command {
	var format reports.Format
	var component, tag, namespace, name string
	var selection pipeline.Selection
	cmd := &cobra.Command{
		Use:   "who-can VERB RESOURCE",
		Short: "List the subjects that hold a permission",
		Long: `List the subjects that hold a permission in the latest release of every component, matching wildcards as Kubernetes does.

RESOURCE is spelled as for kubectl: secrets, pods/exec, deployments.apps, deployments.apps/scale, or a URL such as /metrics.
A name without a group is looked for wherever Kubernetes serves it or the release names it; a trailing dot, as in
"services.", means the core group alone. "*" finds only those who hold that wildcard.

Subjects have the names that a cluster would know, and installs that name one alike share a row.
Rows show each grant as written. Without --namespace or --name they include subjects that are confined to some.
A namespace or name that is filled in at install time may be any.`,
		Example: `  rbacledger who-can list secrets
  rbacledger who-can create pods/exec --namespace kube-system
  rbacledger who-can get /metrics --component orchard --tag v0.11.0`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, words []string) error {
			args := queries.Arguments{"verb": words[0], "resource": words[1],
				"component": component, "tag": tag, "namespace": namespace, "name": name}
			if strings.HasPrefix(words[1], "/") && namespace+name != "" {
				return usageError("a URL has no namespace and no name")
			}
			if err := a.parseRequest(args); err != nil {
				return err
			}
			return a.report(cmd.Context(), reportRequest{"who-can", args, selection, format})
		},
	}
	componentFlag(cmd, &component)
	cmd.Flags().StringVar(&tag, "tag", "", "this release of the component instead of its latest")
	selectionFlags(cmd, &selection)
	formatFlag(cmd, &format)
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "only who can do it in this namespace")
	cmd.Flags().StringVar(&name, "name", "", "only who can do it to the object of this name")
	return cmd
}
