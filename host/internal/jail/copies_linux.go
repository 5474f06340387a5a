package jail

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// secretsOf returns every place that is known to hold what is hidden.
func secretsOf(project string, hidden []string) []string {
	secrets := slices.Clone(hidden)
	for _, path := range append([]string{project}, hidden...) {
		if path != "" {
			// A repository has a file by the name that it was added under.
			secrets = slices.Concat(secrets, inGit(filepath.Clean(path)), inGit(resolve(path)))
		}
	}
	// The project is closed as a whole, and yet a part of it may be opened.
	return slices.DeleteFunc(namesOf(secrets...), func(path string) bool { return project != "" && path == resolve(project) })
}

// inGit returns the git repositories above a path, and its twins in their other work trees.
func inGit(path string) (found []string) {
	for dir := path; ; dir = filepath.Dir(dir) {
		if dotGit := filepath.Join(dir, ".git"); exists(dotGit) {
			own := follow(dotGit, dotGit)
			common := follow(filepath.Join(own, "commondir"), own)
			found = append(found, own, common)
			rest, _ := beneath(dir, path)
			for _, tree := range workTrees(common) {
				if resolve(tree) != resolve(dir) {
					found = append(found, filepath.Join(tree, rest))
				}
			}
		}
		if dir == filepath.Dir(dir) {
			return found
		}
	}
}

func workTrees(repository string) (trees []string) {
	if filepath.Base(repository) == ".git" {
		trees = append(trees, filepath.Dir(repository))
	}
	entries, _ := os.ReadDir(filepath.Join(repository, "worktrees")) // most have none
	for _, entry := range entries {
		if dotGit := follow(filepath.Join(repository, "worktrees", entry.Name(), "gitdir"), ""); dotGit != "" {
			trees = append(trees, filepath.Dir(dotGit))
		}
	}
	return trees
}

// follow reads one of the files in which git keeps a path.
func follow(file, otherwise string) string {
	text, err := os.ReadFile(file)
	path := strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	switch {
	case err != nil || path == "":
		return otherwise
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// namesOf returns paths without their links, and wherever else they are mounted.
func namesOf(paths ...string) (names []string) {
	table, _ := os.ReadFile("/proc/self/mountinfo") // this process was started through /proc
	mounts := parseMounts(string(table))
	for _, path := range paths {
		if path != "" {
			names = append(append(names, resolve(path)), aliases(mounts, resolve(path))...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A mount shows the folder root of a device's file system at point.
type mount struct{ device, root, point string }

func parseMounts(table string) (mounts []mount) {
	for line := range strings.Lines(table) {
		if fields := strings.Split(line, " "); len(fields) > 5 {
			mounts = append(mounts, mount{fields[2], unescape(fields[3]), unescape(fields[4])})
		}
	}
	return mounts
}

// unescape reads the kernel's \040 and its kin.
func unescape(field string) string {
	parts := strings.Split(field, `\`)
	for i, part := range parts[1:] {
		if code, err := strconv.ParseUint(part[:min(3, len(part))], 8, 8); err == nil && len(part) >= 3 {
			parts[i+1] = string([]byte{byte(code)}) + part[3:]
		}
	}
	return strings.Join(parts, "")
}

// aliases returns where other mounts show path, or a part of it.
func aliases(mounts []mount, path string) (found []string) {
	var home mount // the deepest that holds path, and of those the last
	for _, m := range mounts {
		if within(m.point, path) && len(m.point) >= len(home.point) {
			home = m
		}
	}
	rest, _ := beneath(home.point, path)
	inside := filepath.Join(home.root, rest)
	for _, m := range mounts {
		if m.device != home.device || m == home {
			continue
		}
		if rest, ok := beneath(m.root, inside); ok {
			found = append(found, filepath.Join(m.point, rest))
		} else if within(inside, m.root) {
			found = append(found, m.point)
		}
	}
	return found
}
