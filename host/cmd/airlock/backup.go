package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/backup"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) backupCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the store to one file",
		Long: `It is safe while servers run. The file has every version, the log, ledgers, tokens'
hashes, tools' state and recorded calls, so only its owner can read it. It lacks
` + notInBackup + ".",
		Example: "  airlock backup /backups/monday.tar.zst",
		Args:    takes("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := a.storeDir()
			if err != nil {
				return err
			}
			path := a.inDir(args[0])
			if err := checkOutput(path, dir, force); err != nil {
				return err
			}
			done, err := work(cmd.Context(), a, func(progress *term.Progress) (backup.Written, error) {
				progress.Update("copying and checking the store", 0, 0)
				return backup.Write(cmd.Context(), dir, path, time.Now())
			})
			if err != nil {
				return err
			}
			return a.print(done, func() {
				a.stdout.Line("Wrote %s (%s): %s, and a log that ends at %.12s.", done.Path, size(done.Bytes), count(done.Versions, "version"), done.Head)
				a.stdout.Line("It lacks %s: keep those too.", notInBackup)
			})
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return cmd
}

const notInBackup = "airlock.yaml, airlock.lock, corpora, scorers, secrets and granted folders"

// storeDir finds the project's store without opening either, since they may be what is broken.
func (a *app) storeDir() (string, error) {
	dir, err := filepath.Abs(a.dir)
	if err == nil && !exists(filepath.Join(dir, config.FileName)) {
		_, err = config.Load(dir) // for its words
	}
	return filepath.Join(dir, project.StoreDir), err
}

// checkOutput keeps a file that is to be written from replacing another by mistake.
func checkOutput(path, storeDir string, force bool) error {
	absolute, _ := filepath.Abs(path) // if that fails, so will the writing
	if rel, err := filepath.Rel(storeDir, absolute); err == nil && filepath.IsLocal(rel) {
		return fmt.Errorf("%s is inside the store: name a file outside it", path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder or a device: name a file", path)
	} else if exists(path) && !force {
		return fmt.Errorf("%s exists: name another file, or replace it with --force", path)
	}
	return nil
}
