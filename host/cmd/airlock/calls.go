package main

import "github.com/spf13/cobra"

func (a *app) callsCommand() *cobra.Command { return &cobra.Command{Use: "calls", Hidden: true} }
