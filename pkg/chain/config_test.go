package chain_test

import (
	"strings"
	"testing"

	"berth.dev/berth/pkg/chain"
)

func TestNewChecksItsConfig(t *testing.T) {
	for want, spoil := range map[string]func(*config){
		"Config.Name must":        func(c *config) { c.Name = "" },
		"Config.Client must":      func(c *config) { c.Client = nil },
		"Config.LiveReader must":  func(c *config) { c.LiveReader = nil },
		"Config.Finalizer must":   func(c *config) { c.Finalizer = "" },
		"Config.NewObject must":   func(c *config) { c.NewObject = nil },
		"Config.NewContext must":  func(c *config) { c.NewContext = nil },
		"Config.Resources must":   func(c *config) { c.Resources = nil },
		`two resources named "a"`: func(c *config) { c.Resources[2] = c.Resources[0] },
	} {
		c := newRig(t, live, nil).config
		spoil(&c)
		if _, err := chain.New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
