package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range new(app).rootCommand().Commands() {
		if !strings.Contains(cmd.Example, "airlock "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
		_, section, found := strings.Cut(string(manual), "\n## "+cmd.Name()+"\n")
		if !found {
			t.Errorf("docs/commands.md has no section for %s", cmd.Name())
		}
		section, _, _ = strings.Cut(section, "\n## ")
		for _, flag := range regexp.MustCompile(`--[\w-]+`).FindAllString(cmd.LocalFlags().FlagUsages(), -1) {
			if !strings.Contains(section, flag) {
				t.Errorf("docs/commands.md leaves out %s %s", cmd.Name(), flag)
			}
		}
	}
}
