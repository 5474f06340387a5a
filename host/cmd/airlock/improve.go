package main

import "github.com/spf13/cobra"

func (a *app) improveCommand() *cobra.Command { return &cobra.Command{Use: "improve"} }
