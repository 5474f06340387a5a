package main

import "github.com/spf13/cobra"

func (a *app) pinCommand() *cobra.Command { return &cobra.Command{Use: "pin", Hidden: true} }
