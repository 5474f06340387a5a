package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/pack"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/textfile"
)

const (
	defaultKeyName = "airlock"
	secretKeyExt   = ".key"
	publicKeyExt   = ".pub"
)

type keygenResult struct {
	KeyID      string `json:"key_id"`
	PublicKey  string `json:"public_key"`
	PublicPath string `json:"public_path"`
	SecretPath string `json:"secret_path"`
}

func (a *app) keygenCommand() *cobra.Command {
	var noPassword bool
	cmd := &cobra.Command{
		Use:   "keygen [NAME]",
		Short: "Make a key to sign packages with",
		Long: `It writes NAME.key and NAME.pub in minisign's format, and overwrites neither.
NAME is "airlock" by default. The password comes from $` + passwordVariable + `, or
else from the terminal.`,
		Example: "  airlock keygen ~/keys/team",
		Args:    takes("[NAME]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := strings.TrimSuffix(cmp.Or(optional(args, 0), defaultKeyName), secretKeyExt)
			if name == "" || os.IsPathSeparator(name[len(name)-1]) {
				return usagef("NAME needs a last part, such as %s%s", name, defaultKeyName)
			}
			result, err := a.keygen(cmd.Context(), a.inDir(name), noPassword)
			if err != nil {
				return err
			}
			return a.print(result, func() {
				a.stdout.Line("Wrote key %s. Keep %s secret, and out of version control.", result.KeyID, result.SecretPath)
				a.stdout.Line("To trust it, name %s in a project's airlock.yaml, or add:", result.PublicPath)
				a.stdout.Line("  trusted_keys: [%s]", result.PublicKey)
			})
		},
	}
	cmd.Flags().BoolVar(&noPassword, "no-password", false, "leave the secret key unencrypted")
	return cmd
}

func (a *app) keygen(ctx context.Context, name string, noPassword bool) (result keygenResult, err error) {
	result.SecretPath, result.PublicPath = name+secretKeyExt, name+publicKeyExt
	for _, path := range []string{result.SecretPath, result.PublicPath} {
		if exists(path) {
			return result, fmt.Errorf("%s exists, and a key is never overwritten: give another NAME", path)
		}
	}
	var password string
	if !noPassword {
		if password, err = a.newPassword(ctx); err != nil {
			return result, err
		}
	}
	pair, err := work(ctx, a, func(*term.Progress) (pack.KeyPair, error) { return pack.NewKeyPair(password) })
	if err != nil {
		return result, err
	}
	result.KeyID, result.PublicKey = pack.KeyID(pair.Key.ID()), pair.Key.String()
	if err := createKeyFile(result.SecretPath, pair.Secret); err != nil {
		return result, err
	}
	if err := createKeyFile(result.PublicPath, pair.Public); err != nil {
		return result, errors.Join(err, os.Remove(result.SecretPath))
	}
	return result, nil
}

// createKeyFile writes a file that must be new, and leaves none if it fails.
func createKeyFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return textfile.Unreadable(path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return textfile.Unreadable(path, err)
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(textfile.Unreadable(path, err), os.Remove(path))
	}
	return nil
}
