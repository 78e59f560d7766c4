// Package image packs programs of this machine into container images, with no
// Docker and no registry.
package image

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/progress"
)

// format is part of every cache key. Raise it when the same Spec packs differently.
const format = "1"

// Spec describes an image. Any user can read and run all of its Files.
type Spec struct {
	// Reference is the image's whole name, with registry and tag.
	Reference       string
	Entrypoint, Cmd []string
	// Layers are folders of this machine that each become a layer, owned by root, in place of the one of Files and Links.
	// They are not for Archive, which would not notice a change in them.
	Layers []string
	// Files maps paths in the image to files or folders of this machine. The
	// libraries that they load are added at their own paths.
	Files map[string]string
	// Links maps paths in the image to the targets of symbolic links.
	Links map[string]string
	// SetUID, if set, is the one of Files that runs as root for any user.
	SetUID string
	// Architecture is by default this machine's, and User root.
	Architecture, User string
}

// Archive returns the path of the image's archive in the cache. It packs the
// image again when the Spec or one of its files has changed.
func (s Spec) Archive(ctx context.Context) (string, error) {
	stamps := map[string]string{}
	for path, source := range s.Files {
		info, err := os.Stat(source)
		if err != nil {
			return "", fmt.Errorf("pack %s: %w", s.Reference, err)
		}
		stamps[path] = stamp(info)
	}
	label := strings.ReplaceAll(filepath.Base(s.Reference), ":", "-")
	key := "images/" + label + "-" + cache.Digest(fmt.Append(nil, format, s, stamps))
	dir, err := cache.Entry(ctx, key, func(dir string) error {
		progress.Printf("Packing %s", s.Reference)
		file, err := os.Create(filepath.Join(dir, "image.tar"))
		if err != nil {
			return err
		}
		if err := s.Write(ctx, file); err != nil {
			_ = file.Close()
			return err
		}
		return file.Close()
	})
	return filepath.Join(dir, "image.tar"), err
}

func stamp(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Write writes an archive that `ctr images import` and `docker load` accept.
func (s Spec) Write(ctx context.Context, w io.Writer) error {
	if err := s.write(ctx, w); err != nil {
		return fmt.Errorf("pack %s: %w", s.Reference, err)
	}
	return nil
}

func (s Spec) write(ctx context.Context, w io.Writer) error {
	tag, err := name.NewTag(s.Reference)
	if err != nil {
		return err
	}
	layers, err := s.layers(ctx)
	if err != nil {
		return err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: cmp.Or(s.Architecture, runtime.GOARCH),
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: s.Entrypoint,
			Cmd:        s.Cmd,
			User:       s.User,
			Env:        []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"},
		},
	})
	if err != nil {
		return err
	}
	packed, err := mutate.AppendLayers(base, layers...)
	if err != nil {
		return err
	}
	return tarball.Write(tag, packed, w)
}

// layers are not compressed, which would only cost time. A push to a registry compresses them.
func (s Spec) layers(ctx context.Context) (layers []v1.Layer, _ error) {
	if len(s.Layers) == 0 {
		content, err := s.layer(ctx)
		return []v1.Layer{static.NewLayer(content, types.DockerUncompressedLayer)}, err
	}
	for _, dir := range s.Layers {
		content, err := exec.CommandContext(ctx, "tar", "--create", "--sort=name", "--mtime=@0", "--owner=0", "--group=0", "--numeric-owner", "-C", dir, ".").Output()
		if err != nil {
			return nil, fmt.Errorf("tar of %s: %w", dir, err)
		}
		layers = append(layers, static.NewLayer(content, types.DockerUncompressedLayer))
	}
	return layers, nil
}
