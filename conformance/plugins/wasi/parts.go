package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

func wholeFiles() {
	see("read")(os.ReadFile("given.txt"))
	see("read a missing file")(os.ReadFile("absent"))
	see("read a folder")(os.ReadFile("many"))
	see("read below a file")(os.ReadFile("given.txt/x"))
	see("write")(os.WriteFile("é ü.txt", []byte("a longer text"), 0o666))
	see("write over it")(os.WriteFile("é ü.txt", []byte("short"), 0o666))
	see("read it back")(os.ReadFile("é ü.txt"))
	see("write in a missing folder")(os.WriteFile("absent/x", nil, 0o666))
	see("write to a folder")(os.WriteFile("many", nil, 0o666))
	see("create what is there")(os.OpenFile("given.txt", os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666))
	see("truncate by name")(os.Truncate("é ü.txt", 2))
	see("stat")(os.Stat("é ü.txt"))
	see("stat a missing file")(os.Stat("absent"))

	large := bytes.Repeat([]byte("0123456"), 100_000)
	see("write a large file")(os.WriteFile("large", large, 0o666))
	see("read it back whole")(bytes.Equal(must(os.ReadFile("large")), large))
}

func openFiles() {
	f := must(os.OpenFile("given.txt", os.O_APPEND|os.O_WRONLY, 0))
	see("seek before appending")(f.Seek(0, io.SeekStart))
	see("append")(f.WriteString(" and more"))
	see("read what is open to write")(f.Read(make([]byte, 1)))
	see("close")(f.Close())
	see("read after appending")(os.ReadFile("given.txt"))

	f = must(os.Create("random"))
	defer f.Close()
	reader, buf := must(os.Open("random")), make([]byte, 4)
	defer reader.Close()
	see("write")(f.WriteString("0123456789"))
	see("write what is open to read")(reader.WriteString("x"))
	see("seek from the end")(f.Seek(-3, io.SeekEnd))
	see("write past the end")(f.WriteAt([]byte("z"), 12))
	see("read on")(io.ReadAll(f))
	see("seek before the start")(f.Seek(-20, io.SeekCurrent))
	see("read at")(reader.ReadAt(buf, 2))
	see("which gave")(buf)
	see("read at the end")(reader.ReadAt(buf, 11))
	see("shrink, grow and sync")(f.Truncate(3), f.Truncate(5), f.Sync())
	see("stat an open file")(f.Stat())
	see("it is the same file")(os.SameFile(must(f.Stat()), must(os.Stat("random"))))
	see("remove it while it is open")(os.Remove("random"))
	see("read it still")(io.ReadAll(reader))
}

func temporaryFiles() {
	dir := must(os.MkdirTemp(".", "work"))
	f := must(os.CreateTemp(dir, "draft*.txt"))
	see("rename an open file")(os.Rename(f.Name(), "final.txt"))
	see("write to it")(f.WriteString("draft"))
	see("tidy up")(f.Close(), os.Remove(dir))
	see("read it by its new name")(os.ReadFile("final.txt"))
}

func links() {
	see("readlink")(os.Readlink("link"))
	see("readlink of a file")(os.Readlink("given.txt"))
	see("read through a link")(os.ReadFile("link"))
	see("stat a link")(os.Stat("link"))
	see("lstat a link")(os.Lstat("link"))
	see("resolve a link")(filepath.EvalSymlinks("link"))
	see("rename a link")(os.Rename("link", "moved link"))
}

func folders() {
	see("make folders, twice")(os.MkdirAll("a/b/c", 0o777), os.MkdirAll("a/b/c", 0o777))
	see("make what is there")(os.Mkdir("a", 0o777))
	see("make a folder below a file")(os.MkdirAll("given.txt/x", 0o777))
	see("fill them")(os.WriteFile("a/b/c/one", []byte("1"), 0o666), os.WriteFile("a/two", []byte("22"), 0o666))
	see("remove a full folder")(os.Remove("a/b"))
	see("rename a folder")(os.Rename("a/b", "d"))
	see("rename a folder into itself")(os.Rename("d", "d/c/e"))
	see("rename over a file")(os.Rename("a/two", "d/c/one"))
	see("rename a missing file")(os.Rename("a/two", "three"))
	see("list")(os.ReadDir("d"))
	see("list a file")(os.ReadDir("given.txt"))
	see("remove all, twice")(os.RemoveAll("a"), os.RemoveAll("a"))
}

func largeFolders() {
	entries := must(os.ReadDir("many"))
	see("list a large folder")(len(entries), crc32.ChecksumIEEE(fmt.Append(nil, entries)))
	see("remove it")(os.RemoveAll("many"))
	see("stat it")(os.Stat("many"))

	// As rm -r does, list other folders and remove names while listing this one.
	dir, removed := must(os.Open("nested")), 0
	defer dir.Close()
	for names, err := dir.Readdirnames(1); err == nil; names, err = dir.Readdirnames(1) {
		if os.RemoveAll(filepath.Join("nested", names[0])) == nil {
			removed++
		}
	}
	see("remove while listing")(removed, os.Remove("nested"))
}

func walk() {
	see("walk")(filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != "." {
			see("walk to " + filepath.ToSlash(path))(entry.Info())
		}
		return err
	}))
}

// sleepers reports only what holds however slow the machine is.
func sleepers() {
	var group sync.WaitGroup
	slept := make([]bool, 4)
	for i := range slept {
		group.Go(func() {
			start, length := time.Now(), time.Duration(len(slept)-i)*5*time.Millisecond
			time.Sleep(length)
			slept[i] = time.Since(start) >= length
		})
	}
	long := time.AfterFunc(time.Hour, func() {})
	group.Wait()
	see("sleep in goroutines")(slept, long.Stop())
}
