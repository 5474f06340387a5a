package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

const (
	maxCaseMiB = host.MaxInput >> 20
	// A few bytes of a compressed file can stand for any amount, so it has two more limits.
	maxUnpackedMiB   = 1024
	maxUnpackedCases = 2_000_000
)

// Load reads a file of JSONL, JSON, YAML, CSV or TSV, which may be compressed.
// opts may be nil. Its error lists the first few faults, one a line, and may
// quote the file: it is for the operator, not for a proposer.
func Load(path string, opts *Options) (*Corpus, error) {
	return faultless(Survey(path, opts))
}

// Survey is Load for a corpus that may have bad cases. It reads on past them,
// up to a hundred, and returns what is wrong with each. A corpus that has
// faults must not be judged on. The error is for a file that cannot be read.
func Survey(path string, opts *Options) (c *Corpus, faults []Note, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the corpus %w", textfile.Unreadable(path, err))
	}
	defer file.Close()
	var size int64
	if info, err := file.Stat(); err == nil {
		size = info.Size()
	}
	return survey(path, &counted{r: file, size: size}, opts)
}

func survey(path string, file *counted, opts *Options) (*Corpus, []Note, error) {
	b := newBuilder(path, file, opts)
	if err := b.read(); err != nil && !errors.Is(err, errEnough) {
		return nil, nil, err
	}
	if len(b.Cases) == 0 && len(b.faults) == 0 {
		return nil, nil, b.errorAt(1, errors.New(`there are no cases: add one, like {"input": {...}, "expected": ...}`))
	}
	return b.finish(), b.faults, nil
}

func faultless(c *Corpus, faults []Note, err error) (*Corpus, error) {
	if len(faults) == 0 {
		return c, err
	}
	var problems textfile.Problems
	for _, fault := range faults {
		problems.Add(c.Path, fault.Line, "%s", fault.Message)
	}
	return nil, problems.Err()
}

// counted is a file, and how far it has been read. Its size is 0 if unknown.
type counted struct {
	r          io.Reader
	size, done int64
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.done += int64(n)
	return n, err
}

func (b *builder) read() error {
	content, packed, err := textfile.Unpack(b.file, maxUnpackedMiB)
	if err != nil {
		return textfile.Unreadable(b.Path, err)
	}
	b.packed = packed
	text, err := textfile.Decode(content)
	if err != nil {
		return textfile.Unreadable(b.Path, err)
	}
	head, err := firstLine(text)
	if err != nil {
		return textfile.Unreadable(b.Path, err)
	}
	return b.readerFor(head)(io.MultiReader(bytes.NewReader(head), text))
}

// firstLine reads to the end of the first line that is not blank, or to just
// past the limit of a case. Of a JSON list it reads only the start.
func firstLine(text *bufio.Reader) ([]byte, error) {
	var head bytes.Buffer
	for first := byte(0); head.Len() <= host.MaxInput; {
		part, err := text.ReadSlice('\n')
		head.Write(part)
		if content := trimLine(part); first == 0 && len(content) > 0 {
			first = content[0]
		}
		switch full := errors.Is(err, bufio.ErrBufferFull); {
		case errors.Is(err, io.EOF), err == nil && first != 0, first == '[':
			return head.Bytes(), nil
		case err != nil && !full:
			return nil, err
		}
	}
	return head.Bytes(), nil
}

func trimLine(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimLeft(bytes.TrimSpace(line), "\ufeff"))
}

var (
	packedExt = regexp.MustCompile(`\.(gz|gzip|zst|zstd)$`)
	noFormat  = regexp.MustCompile("^(```|version https://git-lfs)") // see lookalikes
	jsonList  = regexp.MustCompile(`^\[\s*\{\s*"`)
	yamlStart = regexp.MustCompile(`^(---|%YAML|#|-( |$)|\w+:( |$))`)
	// jsonStart is an object that goes on past its first line, or holds a list of others.
	jsonStart = regexp.MustCompile(`(?s)^\{(.*[{\[]|.*[^}\s]\s*,)?$`)
	hasList   = regexp.MustCompile(`^\{.*?"\s*:\s*\[\s*\{`)
)

// readerFor goes by the first line where that settles the format, and otherwise
// by the file's name. A line that is a whole case is JSONL under any name.
func (b *builder) readerFor(head []byte) func(io.Reader) error {
	line := trimLine(head)
	whole := bytes.HasPrefix(line, []byte("{")) && jsonx.Check(line) == nil
	switch ext := filepath.Ext(packedExt.ReplaceAllString(strings.ToLower(b.Path), "")); {
	case len(line) == 0, whole && b.isCase(b.compact(line)), noFormat.Match(line):
		return b.readJSONL
	case jsonList.Match(line), whole && hasList.Match(line):
		return b.readJSON
	case whole:
		return b.readJSONL
	case ext == ".yaml", ext == ".yml":
		return b.readYAML
	case ext == ".csv", ext == ".tsv", ext == ".tab":
		return b.readTable
	case line[0] == '[', line[0] == '{' && (ext != ".jsonl" && ext != ".ndjson" || len(line) < host.MaxInput && jsonStart.Match(line)):
		return b.readJSON
	case ext == ".jsonl", ext == ".ndjson", ext == ".json":
		return b.readJSONL // which says what this looks like
	case yamlStart.Match(line):
		return b.readYAML
	}
	return b.readTable
}
