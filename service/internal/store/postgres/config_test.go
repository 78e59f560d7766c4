package postgres

import (
	"strings"
	"testing"
)

func TestNoPartOfAPasswordIsShown(t *testing.T) {
	for _, password := range []string{"secret", "a@secret", "12/secret", "12?secret", "a@b/secret", "a#secret", "a%secret", "a secret", "a%40secret", "a:secret"} {
		config, err := ParseConfig([]byte("postgres://berth:"+password+"@db.example:5432/berth\r\n"), nil)
		switch {
		case err == nil && config.Address() != "postgres://db.example:5432/berth":
			t.Errorf("with the password %q, the address is %s", password, config.Address())
		case err != nil && (password == "secret" || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "percent-encode")):
			t.Errorf("with the password %q: %v", password, err)
		}
	}
}
