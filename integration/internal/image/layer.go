package image

import (
	"archive/tar"
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var loadedLibrary = regexp.MustCompile(`=> (/\S+)`)

// layer returns the image's file system as a tar archive. The same files give
// the same bytes.
func (s Spec) layer(ctx context.Context) ([]byte, error) {
	files, err := s.allFiles(ctx)
	if err != nil {
		return nil, err
	}
	headers := map[string]tar.Header{
		"/tmp": {Typeflag: tar.TypeDir, Mode: 0o1777},
		"/run": {Typeflag: tar.TypeDir, Mode: 0o755},
	}
	for name := range files {
		headers[name] = tar.Header{Typeflag: tar.TypeReg, Mode: 0o755}
	}
	if s.SetUID != "" {
		headers[s.SetUID] = tar.Header{Typeflag: tar.TypeReg, Mode: 0o4755}
	}
	for name, target := range s.Links {
		headers[name] = tar.Header{Typeflag: tar.TypeSymlink, Mode: 0o777, Linkname: target}
	}
	// The mode of a folder that the layer leaves out depends on the runtime's umask.
	for _, name := range slices.Collect(maps.Keys(headers)) {
		for dir := path.Dir(name); len(dir) > 1; dir = path.Dir(dir) {
			if _, ok := headers[dir]; !ok {
				headers[dir] = tar.Header{Typeflag: tar.TypeDir, Mode: 0o755}
			}
		}
	}

	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		header := headers[name]
		var content []byte
		if header.Typeflag == tar.TypeReg {
			if content, err = os.ReadFile(files[name]); err != nil {
				return nil, err
			}
		}
		header.Name, header.Size = strings.TrimPrefix(name, "/"), int64(len(content))
		if err := writer.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

// allFiles is Files with folders expanded and libraries added.
func (s Spec) allFiles(ctx context.Context) (map[string]string, error) {
	files := map[string]string{}
	var add func(name, source string) error
	add = func(name, source string) error {
		if entries, err := os.ReadDir(source); err == nil {
			for _, entry := range entries {
				if err := add(path.Join(name, entry.Name()), filepath.Join(source, entry.Name())); err != nil {
					return err
				}
			}
			return nil
		}
		files[name] = source
		needed, err := libraries(ctx, source)
		for _, library := range needed {
			files[library] = library
		}
		return err
	}
	for name, source := range s.Files {
		if err := add(name, source); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// libraries returns what a file needs in order to run. A position-independent
// program needs the loader even if it loads no library, which ldd does not say.
func libraries(ctx context.Context, source string) ([]string, error) {
	content, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	magic := make([]byte, len(elf.ELFMAG))
	if n, _ := content.ReadAt(magic, 0); string(magic[:n]) != elf.ELFMAG {
		return nil, nil
	}
	file, err := elf.NewFile(content)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", source, err)
	}

	var needed []string
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_INTERP {
			continue
		}
		loader, err := io.ReadAll(segment.Open())
		if err != nil {
			return nil, fmt.Errorf("read the loader's name from %s: %w", source, err)
		}
		needed = append(needed, strings.TrimRight(string(loader), "\x00"))
	}
	// Segments are read, not sections: those of conda-forge's programs are malformed.
	if !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_DYNAMIC }) {
		return needed, nil
	}
	out, err := exec.CommandContext(ctx, "ldd", source).Output()
	if err != nil {
		return nil, fmt.Errorf("list the libraries of %s: ldd: %w", source, err)
	}
	for _, match := range loadedLibrary.FindAllStringSubmatch(string(out), -1) {
		needed = append(needed, match[1])
	}
	return needed, nil
}
