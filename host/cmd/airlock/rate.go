package main

import "github.com/spf13/cobra"

func (a *app) rateCommand() *cobra.Command { return &cobra.Command{Use: "rate"} }
