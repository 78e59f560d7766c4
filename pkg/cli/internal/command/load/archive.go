package load

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
)

// maxIndexBytes bounds the archive's list of its images.
const maxIndexBytes = 4 << 20

var gzipMagic = []byte{0x1f, 0x8b}

// archive is a plain tar file that can be read any number of times.
type archive struct {
	*os.File
	names []string
}

func (a *archive) content() io.Reader { return io.NewSectionReader(a, 0, math.MaxInt64) }

// openArchive reads all of it, so that a file which is wrong or cut short is refused before any node gets it.
func openArchive(path string, stdin io.Reader) (*archive, error) {
	source, called := stdin, "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %q; to load an image of Docker's, run: docker save IMAGE | berth load NAME -", path)
		} else if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source, called = file, strconv.Quote(path)
	}
	spool, err := os.CreateTemp("", "berth-load")
	if err != nil {
		return nil, err
	}
	a := &archive{File: spool}
	if err = os.Remove(spool.Name()); err == nil {
		err = decompress(spool, source)
	}
	if err == nil {
		a.names, err = imageNames(a.content())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot load %s: %w", called, err), spool.Close())
	}
	return a, nil
}

func decompress(to io.Writer, from io.Reader) (err error) {
	buffered := bufio.NewReader(from)
	if start, err := buffered.Peek(len(gzipMagic)); len(start) == 0 && errors.Is(err, io.EOF) {
		return errors.New("it is empty; the command that wrote it may have failed")
	} else if len(start) == 0 {
		return err
	} else if !bytes.Equal(start, gzipMagic) {
		from = buffered
	} else if from, err = gzip.NewReader(buffered); err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return err
}

// imageNames returns the names under which containerd will know the images. It takes an OCI index before Docker's manifest.
func imageNames(content io.Reader) ([]string, error) {
	var docker []struct{ RepoTags []string }
	var oci *struct {
		Manifests []struct{ Annotations map[string]string }
	}
	for files := tar.NewReader(content); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil {
			if index := map[string]any{"manifest.json": &docker, "index.json": &oci}[path.Clean(header.Name)]; index != nil {
				err = json.NewDecoder(io.LimitReader(files, maxIndexBytes)).Decode(index)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("it is not a whole archive of images (%w); write one with docker save", err)
		}
	}
	var names []string
	if oci != nil {
		for _, image := range oci.Manifests {
			names = append(names, image.Annotations["io.containerd.image.name"])
		}
	} else if docker == nil {
		return nil, errors.New("it holds no image; write the archive with docker save, and not with docker export")
	}
	for i := 0; oci == nil && i < len(docker); i++ {
		names = append(names, docker[i].RepoTags...)
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) == 0 {
		return nil, errors.New("its image has no name that a pod could use; save it by its name and tag, in the format docker-archive")
	}
	return names, nil
}
