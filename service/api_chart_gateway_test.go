//go:build apiserver

package service

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func gatewayValues(more string) string {
	return "gateway: {enabled: true, domain: '*.Fleet.example.', " + more + "}"
}

func TestAPIChartTellsTheOperatorOfTheGateway(t *testing.T) {
	const route = "tlsRoute: {enabled: true, parentRefs: [{name: edge}]}"
	for more, want := range map[string]string{
		"":                          "443 false",
		"service: {type: NodePort}": "30443 false",
		"service: {type: NodePort, nodePort: 31000}":  "31000 false",
		"service: {externalTrafficPolicy: Cluster}":   "443 true",
		"service: {type: ClusterIP}, port: 6443":      "6443 true",
		route:                                         "443 true",
		route + ", proxyProtocolFrom: [192.0.2.0/24]": "443 false",
	} {
		gateway := parseSettings(t, renderedPod(t, gatewayValues(more)).Containers[0].Args[1:]...).Gateway
		expect(t, "fleet.example "+want, fmt.Sprint(gateway.Domain, " ", gateway.Port, " ", gateway.HidesSources))
	}

	objects, err := render(t.Context(), gatewayValues(route))
	must(t, err)
	made := objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "TLSRoute" })]
	expect(t, "map[hostnames:[*.fleet.example] parentRefs:[map[name:edge]] rules:[map[backendRefs:[map[name:berth-gateway port:443]]]]]",
		fmt.Sprint(made.Object["spec"]))
}

func TestAPIChartsGatewayIsAcceptedOrExplained(t *testing.T) {
	must(t, applyChart(t.Context(), gatewayValues("service: {annotations: {a: b}, loadBalancerClass: example.com/c}, tolerations: [{operator: Exists}]"),
		client.DryRunAll))
	for values, cause := range map[string]string{
		"gateway: {enabled: true}":                          "gateway.domain is empty",
		"gateway: {enabled: true, domain: 'https://a.com'}": "domain",
		gatewayValues("tlsRoute: {enabled: true}"):          "gateway.tlsRoute.parentRefs is empty",
	} {
		_, err := render(t.Context(), values)
		must(t, refusal(err, cause))
	}
}
