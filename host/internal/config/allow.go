package config

import (
	"path"
	"strings"
)

// Allow is what a plugin is granted. The zero value grants nothing.
type Allow struct {
	// HTTP holds hosts in lower case, each with an optional port.
	HTTP []string `json:"http,omitempty"`
	// Read and Write map a guest path to an absolute folder of the host.
	Read  map[string]string `json:"read,omitempty"`
	Write map[string]string `json:"write,omitempty"`
	State bool              `json:"state,omitempty"`
}

func readAllow(n *node) (a Allow) {
	mounted := map[string]int{}
	mounts := func(n *node) map[string]string { return readMounts(n, mounted) }
	n.fields(keys{
		"http":  set(&a.HTTP, readHosts),
		"read":  set(&a.Read, mounts),
		"write": set(&a.Write, mounts),
		"state": set(&a.State, readBool),
	})
	return a
}

func readHosts(n *node) (hosts []string) {
	for _, item := range n.list() {
		host := readName(item)
		if strings.ContainsAny(host, "/@?#, ") || item.tag == boolTag {
			item.want("a host with an optional port, like api.example.com or 127.0.0.1:8080")
		}
		hosts = append(hosts, strings.ToLower(host))
	}
	return hosts
}

// readMounts notes the line of each guest path in mounted, and refuses one
// that is there already.
func readMounts(n *node, mounted map[string]int) (mounts map[string]string) {
	for _, e := range n.mapping() {
		guest := path.Clean(e.key.value)
		if !path.IsAbs(guest) {
			e.key.fail(`the guest path %.60q must start with "/": a mount is written "/guest/path: host/folder"`, e.key.value)
		} else if line, taken := mounted[guest]; taken {
			e.key.fail("the guest path %.60q is already mounted on line %d: keep one", guest, line)
		}
		if mounts == nil {
			mounts = map[string]string{}
		}
		mounted[guest], mounts[guest] = e.key.line, readPath(e.value)
	}
	return mounts
}
