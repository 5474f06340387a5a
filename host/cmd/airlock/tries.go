package main

import "github.com/spf13/cobra"

func (a *app) triesCommand() *cobra.Command { return &cobra.Command{Use: "tries"} }
