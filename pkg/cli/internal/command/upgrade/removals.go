package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/cli/internal/inside"
)

const deprecatedSeries = "apiserver_requested_deprecated_apis"

// removal is an API that clients have asked for, and the release that stops serving it.
type removal struct{ apiVersion, resource, release string }

func readRemovals(ctx context.Context, api *inside.Client, target string) ([]removal, error) {
	metrics, err := api.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").Do(ctx).Raw()
	if err != nil {
		return nil, api.Explain(err)
	}
	return parseRemovals(string(metrics), target)
}

// parseRemovals fails on what it cannot read, since an empty result tells the user to go ahead.
func parseRemovals(metrics, target string) ([]removal, error) {
	// The other series are many, and a line among them that cannot be read does not matter.
	var wanted strings.Builder
	recognized := false
	for line := range strings.Lines(metrics) {
		if recognized = recognized || strings.HasPrefix(line, "apiserver_"); strings.HasPrefix(line, deprecatedSeries+"{") {
			wanted.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(wanted.String()))
	if err != nil {
		return nil, fmt.Errorf("the tenant's /metrics has a line of %s that cannot be read", deprecatedSeries)
	}
	var removals []removal
	for _, sample := range families[deprecatedSeries].GetMetric() {
		labels := map[string]string{}
		for _, label := range sample.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		// An API can be deprecated with no plan to remove it.
		if removed := labels["removed_release"]; sample.GetUntyped().GetValue() != 0 && removed != "" && kubeversion.Compare(removed, target) <= 0 {
			removals = append(removals, removal{
				apiVersion: strings.TrimPrefix(labels["group"]+"/"+labels["version"], "/"),
				resource:   strings.TrimSuffix(labels["resource"]+"/"+labels["subresource"], "/"),
				release:    removed,
			})
		}
	}
	if !recognized {
		return nil, errors.New("the tenant's /metrics holds no series of an API server")
	}
	slices.SortFunc(removals, func(a, b removal) int {
		return cmp.Or(kubeversion.Compare(a.release, b.release), cmp.Compare(a.apiVersion, b.apiVersion), cmp.Compare(a.resource, b.resource))
	})
	return slices.Compact(removals), nil
}
