package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

func TestSecretValues(t *testing.T) {
	dir := folder(t, "notepad.txt", "\ufeffs3cret-value\r\n", "utf16.txt", "\xff\xfes\x00e\x00c\x00\r\x00\n\x00", "empty.txt", "\n")
	t.Setenv("A_KEY", " s3cret-value\n")
	for s, want := range map[Secret]host.Secret{
		{Env: "A_KEY", Prefix: "Bearer"}:          {Prefix: "Bearer ", Value: "s3cret-value"},
		{Env: "A_KEY", Prefix: "key="}:            {Prefix: "key=", Value: "s3cret-value"},
		{File: filepath.Join(dir, "notepad.txt")}: {Value: "s3cret-value"},
		{File: filepath.Join(dir, "utf16.txt")}:   {Value: "sec"},
	} {
		if got, err := s.read(); err != nil || got != want {
			t.Errorf("%+v: got %+v, %v", s, got, err)
		}
	}
	for s, want := range map[Secret]string{
		{Env: "NO_SUCH_KEY"}:                      "$NO_SUCH_KEY is empty or not set",
		{File: filepath.Join(dir, "empty.txt")}:   "empty.txt is empty",
		{File: filepath.Join(dir, "missing.txt")}: "missing.txt",
	} {
		if _, err := s.read(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", s, err)
		}
	}
}
