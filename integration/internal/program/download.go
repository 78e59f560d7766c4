package program

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"berth.dev/berth/integration/internal/progress"
)

// sites holds the base URLs of the official downloads.
type sites struct {
	kubernetes, helm string
}

func (s sites) fetchKubernetes(ctx context.Context, dir, version string, programs ...string) error {
	for _, name := range programs {
		url := fmt.Sprintf("%s/release/v%s/bin/%s/%s/%s", s.kubernetes, version, runtime.GOOS, runtime.GOARCH, name)
		if err := download(ctx, filepath.Join(dir, name), url, url+".sha256"); err != nil {
			return err
		}
	}
	return nil
}

func (s sites) fetchHelm(ctx context.Context, dir string) error {
	platform := runtime.GOOS + "-" + runtime.GOARCH
	url := fmt.Sprintf("%s/helm-v%s-%s.tar.gz", s.helm, HelmVersion, platform)
	archive := filepath.Join(dir, "helm.tar.gz")
	if err := download(ctx, archive, url, url+".sha256sum"); err != nil {
		return err
	}
	if err := extract(filepath.Join(dir, "helm"), archive, platform+"/helm"); err != nil {
		return fmt.Errorf("take %s/helm from %s: %w", platform, url, err)
	}
	return os.Remove(archive)
}

// download leaves an unverified file behind when it fails, so path must be in a
// folder that the caller then discards.
func download(ctx context.Context, path, url, checksumURL string) error {
	progress.Printf("Downloading %s", url)
	var published strings.Builder
	if err := get(ctx, &published, checksumURL); err != nil {
		return err
	}
	want, _, _ := strings.Cut(strings.TrimSpace(published.String()), " ")

	file, err := createProgram(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := errors.Join(get(ctx, io.MultiWriter(file, hash), url), file.Close()); err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != want {
		return fmt.Errorf("download %s: checksum is %s, but %.64q is published; try again, and check any proxy in between", url, got, want)
	}
	return nil
}

func get(ctx context.Context, w io.Writer, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("%w; check the network, or install micromamba to use conda-forge", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("download %s: %s; check that this version is published for this platform", url, response.Status)
	}
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("download %s: %w; try again", url, err)
	}
	return nil
}

func extract(path, archive, member string) error {
	packed, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = packed.Close() }()
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	reader := tar.NewReader(unzipped)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return errors.New("the archive has no such file")
		}
		if err != nil {
			return err
		}
		if header.Name != member {
			continue
		}
		file, err := createProgram(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, reader)
		return errors.Join(err, file.Close())
	}
}

func createProgram(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o755)
}
