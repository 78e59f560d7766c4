// Package pod reads what a node's pod is given: its Secret and its disk.
package pod

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/fsnotify/fsnotify"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/nodeprotocol"
)

// Settings is the content of the Secret. A microVM gets each version of it as a line of JSON.
type Settings struct {
	Config nodeprotocol.Config `json:"config"`
	// Join is empty unless the operator has made a token.
	Join agentprotocol.Join `json:"join"`
	// Stop asks a microVM to shut down.
	Stop bool `json:"stop,omitempty"`
}

// WatchSecret calls told with the settings in a folder, and again at each change, until ctx ends.
func WatchSecret(ctx context.Context, dir string, told func(Settings) error) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch the node's Secret: %w; raise fs.inotify.max_user_instances on the management node", err)
	}
	defer func() { _ = watcher.Close() }()
	if err := watcher.Add(dir); err != nil {
		return fmt.Errorf("cannot watch %s: %w", dir, err)
	}
	var last Settings
	for {
		settings, err := read(dir)
		// The kubelet removes an old version's files while they may be being read. It does so only after it has put the next in place.
		if errors.Is(err, fs.ErrNotExist) {
			settings, err = read(dir)
		}
		if err == nil && !reflect.DeepEqual(settings, last) {
			last, err = settings, told(settings)
		}
		if err != nil {
			return err
		}
		select {
		case <-watcher.Events:
		case <-watcher.Errors: // Events were lost, so the files are read.
		case <-ctx.Done():
			return nil
		}
	}
}

func read(dir string) (settings Settings, err error) {
	decode := func(name string, into any) error {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil && json.Unmarshal(data, into) != nil {
			// The decoder's words could quote the token.
			return fmt.Errorf("%s of the node's Secret is not as Berth wrote it", name)
		}
		return err
	}
	if err := decode(agentprotocol.JoinKey, &settings.Join); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings, err
	}
	return settings, decode(nodeprotocol.ConfigKey, &settings.Config)
}
