package source

// The files that stand for an Extism manifest or a package. Read leaves out dot
// files, so no folder can pass for one.
const (
	identityFile = ".identity.json"
	locationFile = ".location"
	moduleFile   = ".module.wasm"
)

// Reference returns files that stand for the manifest or package at location.
// Their Hash is that of identity alone, so a copy elsewhere is the same source.
func Reference(location string, identity []byte) Files {
	return Files{identityFile: identity, locationFile: []byte(location + "\n")}
}

// Identity returns what Reference was given, or nil for other files.
func (f Files) Identity() []byte { return f[identityFile] }

// Location returns what Reference was given, if that made the files.
func (f Files) Location() (string, bool) {
	line, ok := f[locationFile]
	if !ok || len(line) == 0 {
		return "", false
	}
	return string(line[:len(line)-1]), true
}

// Prebuilt reports whether Airlock takes the module as it comes.
func (f Files) Prebuilt() bool {
	_, bare := f.Wasm()
	_, referred := f.Location()
	return bare || referred
}

// KeepModule adds its module to a Reference, for the gate to search as it does
// any source. Other files stay as they are.
func (f Files) KeepModule(module []byte) {
	if _, ok := f.Location(); ok {
		f[moduleFile] = module
	}
}
