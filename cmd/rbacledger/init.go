package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/pipeline"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Write a commented config to begin with",
		Example: "  rbacledger init\n  rbacledger init --config audit.yaml",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			file, err := os.OpenFile(a.configPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return usageError("%s exists and was left as it is; name another file with --config", a.configPath)
			}
			if err != nil {
				return err
			}
			_, err = file.WriteString(pipeline.StarterConfig())
			if err := errors.Join(err, file.Close()); err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Wrote %s. Put your components in it, then run `rbacledger sync`.\n", a.configPath)
			return nil
		},
	}
}
