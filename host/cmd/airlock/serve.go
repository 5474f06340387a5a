package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/serve"
)

func (a *app) serveCommand() *cobra.Command {
	var address string
	var dev bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the live tools over MCP",
		Long: `It speaks on standard input and output, or with --http at /mcp, and logs to
standard error. It mirrors calls to the candidates in shadow, and picks up
promotions and rollbacks while clients stay connected.

With --dev it serves the sources and contracts that airlock.yaml names instead,
and reloads each as it is saved. It promotes and records nothing.`,
		Example: "  airlock serve\n  airlock serve --http 127.0.0.1:8080\n  airlock serve --dev",
		Args:    takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := notEmpty(cmd, "http"); err != nil {
				return err
			}
			if address == "" {
				a.json = false // standard output is the client's
				return a.serve(cmd.Context(), dev, a.serveStdio)
			}
			listener, err := serve.Listen(cmd.Context(), address)
			if err != nil {
				return err
			}
			defer listener.Close()
			return a.serve(cmd.Context(), dev, func(ctx context.Context, s *serve.Server) error { return a.serveHTTP(ctx, s, listener) })
		},
	}
	cmd.Flags().StringVar(&address, "http", "", "serve HTTP on the loopback `ADDR`; port 0 takes any free one")
	cmd.Flags().BoolVar(&dev, "dev", false, "serve the sources as they are saved, and leave the store alone")
	return cmd
}

func (a *app) serve(ctx context.Context, dev bool, transport func(context.Context, *serve.Server) error) error {
	open, start := a.open, serve.Start
	if dev {
		open, start = a.openScratch, serve.StartDev
	}
	r, err := open(ctx)
	if err != nil {
		return err
	}
	defer r.Project.Close()
	// A client that closes its end must not kill the process before its counts are saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	server := start(ctx, r, buildVersion().Version, serverLog())
	if err := errors.Join(transport(ctx, server), server.Close()); err != nil {
		a.complain(err.Error()) // here, or it would pass for an interruption
		return errFailed
	}
	return nil
}

// openScratch is open, with a throwaway store.
func (a *app) openScratch(ctx context.Context) (rollout.Rollout, error) {
	cfg, err := config.Load(a.inDir("."))
	if err != nil {
		return rollout.Rollout{}, err
	}
	p, err := project.OpenScratch(ctx, cfg, warnNow)
	return rollout.Rollout{Project: p, Actor: actor()}, err
}

func (a *app) serveStdio(ctx context.Context, s *serve.Server) error {
	return s.Stdio(ctx, a.stdin, os.Stdout)
}

func (a *app) serveHTTP(ctx context.Context, s *serve.Server, listener net.Listener) error {
	url := "http://" + listener.Addr().String() + serve.Path
	serverLog().Info("listening", "url", url)
	if err := a.print(map[string]string{"url": url}, func() {}); err != nil {
		return err
	}
	return s.HTTP(ctx, listener)
}

func serverLog() *slog.Logger { return slog.New(slog.NewTextHandler(os.Stderr, nil)) }
