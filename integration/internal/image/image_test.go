package image

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// describe reads an archive back as its entrypoint and one line for each file.
func describe(t *testing.T, archive, reference string) []string {
	t.Helper()
	tag, tagErr := name.NewTag(reference)
	packed, err := tarball.ImageFromPath(archive, &tag)
	if err := errors.Join(tagErr, err); err != nil {
		t.Fatal(err)
	}
	config, err := packed.ConfigFile()
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{fmt.Sprint(config.Config.Entrypoint)}
	for reader := tar.NewReader(mutate.Extract(packed)); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return lines
		}
		content, readErr := io.ReadAll(reader)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%o %s=%s%s", header.Mode, header.Name, content, header.Linkname))
	}
}

func TestArchiveFollowsItsFilesAndIsOpenToEveryUser(t *testing.T) {
	t.Setenv("BERTH_CACHE", t.TempDir())
	dir := t.TempDir()
	source := filepath.Join(dir, "tool")
	spec := Spec{
		Reference:  "registry.example/tool:v1",
		Entrypoint: []string{"/usr/bin/tool"},
		Files:      map[string]string{"/usr/bin/tool": source, "/plugins": dir},
		Links:      map[string]string{"/usr/bin/alias": "tool"},
	}
	for _, content := range []string{"first", "the second"} {
		if err := os.WriteFile(source, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		archive, err := spec.Archive(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		want := []string{
			"[/usr/bin/tool]",
			"755 plugins=", "755 plugins/tool=" + content,
			"755 run=", "1777 tmp=",
			"755 usr=", "755 usr/bin=", "777 usr/bin/alias=tool", "755 usr/bin/tool=" + content,
		}
		if diff := cmp.Diff(want, describe(t, archive, spec.Reference)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		if again, err := spec.Archive(t.Context()); again != archive {
			t.Errorf("an unchanged image moved from %s to %s (%v)", archive, again, err)
		}
	}
}
