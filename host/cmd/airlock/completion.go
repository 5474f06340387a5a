package main

import "github.com/spf13/cobra"

func (a *app) completionCommand() *cobra.Command { return &cobra.Command{Use: "completion"} }
