package load

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func tarOf(t *testing.T, files ...string) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for pair := range slices.Chunk(files, 2) {
		err := w.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))})
		if _, writeErr := io.WriteString(w, pair[1]); errors.Join(err, writeErr) != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func TestOpenArchive(t *testing.T) {
	docker := tarOf(t, "./manifest.json", `[{"RepoTags": ["app:1", "app:2"]}]`, "layer.tar", strings.Repeat("x", 5000))
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(docker); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"docker save":   {docker, "app:1 app:2"},
		"gzipped":       {zipped.Bytes(), "app:1 app:2"},
		"an OCI layout": {tarOf(t, "index.json", `{"manifests": [{"annotations": {"io.containerd.image.name": "a.io/app:1"}}]}`), "a.io/app:1"},
		"saved by ID":   {tarOf(t, "manifest.json", `[{"RepoTags": null}]`), "has no name"},
		"docker export": {tarOf(t, "bin/sh", ""), "not with docker export"},
		"cut short":     {docker[:3000], "not a whole archive"},
		"cut gzip":      {zipped.Bytes()[:40], "unexpected EOF"},
		"empty":         {nil, "it is empty"},
		"a Dockerfile":  {[]byte("FROM scratch\n"), "not a whole archive"},
	} {
		got := ""
		if a, err := openArchive("-", bytes.NewReader(c.content)); err != nil {
			got = err.Error()
		} else {
			got = fmt.Sprint(strings.Join(a.names, " "), a.Close())
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnImagesNameIsNoFile(t *testing.T) {
	got := kubetest.NewServer(t).Run(New, "demo", "app:test")
	if !strings.Contains(got.Err, "docker save IMAGE | berth load NAME -") {
		t.Errorf("got %+v", got)
	}
}
