package validation

import (
	"testing"

	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

func TestChange(t *testing.T) {
	ran := Past{Network: new(tt.Spec().Network), Highest: "v1.34.3"}
	midUpgrade := Past{Highest: "v1.35.0"}

	// A case without a field is allowed.
	for name, c := range map[string]struct {
		past       Past
		edit       edit
		field, fix string
	}{
		"no past":              {edit: version("v1.40.0")},
		"next minor":           {past: ran, edit: version("v1.35.0")},
		"several minors":       {past: Past{Highest: "v1.34.3", Releases: tt.Releases()}, edit: version("v1.37.0")},
		"earlier patch":        {past: ran, edit: version("v1.34.0")},
		"naming another store": {past: ran, edit: store("fast")},

		"a plugin for a stopped tenant": {past: ran, edit: socket("/shared/a")},
		"a plugin on another socket":    {past: Past{KMS: true, Serving: true}, edit: socket("/shared/b")},

		"a plugin while it serves": {Past{Serving: true}, socket("/shared/a"), "spec.encryption.kmsSocket", "hibernate the tenant"},
		"no more plugin":           {Past{KMS: true}, socket(""), "spec.encryption.kmsSocket", "put it back"},

		"other ranges":               {ran, pods("10.1.0.0/16"), "spec.network", "podCIDRs 10.244.0.0/16"},
		"another domain":             {ran, domain("example"), "spec.network", "apply it with those values"},
		"earlier minor":              {ran, version("v1.33.9"), "spec.version", "use a v1.34 release or newer"},
		"skipped minor":              {ran, version("v1.36.0"), "spec.version", "needs a v1.35 release; go to one first"},
		"back from a half upgrade":   {midUpgrade, version("v1.34.3"), "spec.version", "use a v1.35 release or newer"},
		"onward from a half upgrade": {midUpgrade, version("v1.37.0"), "spec.version", "needs a v1.36 release; go to one first"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := Change(edited(c.edit), c.past); c.field != "" {
				checkRefusal(t, err, c.field, c.fix)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}
