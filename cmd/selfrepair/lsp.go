package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"selfrepair/server"
)

func lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lsp",
		Short:   "Serve the Language Server Protocol on standard input and output",
		Example: "  selfrepair lsp --stdio",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			surviveClosedOutput()
			if err := server.Serve(cmd.Context(), os.Stdin, os.Stdout, buildVersion()); err != nil {
				fmt.Fprintln(os.Stderr, "selfrepair:", err)
				return exitStatus(1) // as the protocol asks
			}
			return nil
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted for editors that pass it; there is no other transport")
	return cmd
}
