package etcd

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/postgres"
	"berth.dev/berth/service/internal/store/storekey"
)

// connectEtcd reads the keys that v1alpha1.ExternalEtcd describes. A managed store's Secret has the same form.
func connectEtcd(endpoints []string, credentials pki.Bundle) (_ *connection, err error) {
	access := Access{Endpoints: endpoints, Admin: credentials.Pair("tls")}
	pair := access.Admin
	if len(pair.Cert)+len(pair.Key) == 0 {
		if access.ClientCA, err = credentials.CA(storekey.ClientCA, time.Now()); err != nil {
			return nil, err
		} else if pair, err = access.ClientCA.Issue(pki.Leaf{CommonName: RootUser, Client: true}, time.Now()); err != nil {
			return nil, err
		}
	}
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, fmt.Errorf("tls.crt and tls.key: %w", err)
	}
	rootsKey := "server-ca.crt"
	if _, ok := credentials[rootsKey]; !ok {
		rootsKey = "ca.crt"
	}
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	if access.ServerCA = credentials[rootsKey]; !config.RootCAs.AppendCertsFromPEM(access.ServerCA) {
		return nil, fmt.Errorf("%s holds no PEM certificate", rootsKey)
	}
	client, err := Dial(endpoints, config)
	return &connection{access: access, tls: config, client: client}, err
}

// connectPostgres reads the keys that v1alpha1.Postgres describes.
func connectPostgres(credentials pki.Bundle) (*connection, error) {
	if len(credentials["url"]) == 0 {
		return nil, errors.New("it needs the key url")
	}
	config, err := postgres.ParseConfig(credentials["url"], credentials["ca.crt"])
	if err != nil {
		return nil, err
	}
	database, err := postgres.Open(config)
	if err != nil {
		return nil, err
	}
	access := Access{Endpoints: []string{config.Address()}, ServerCA: credentials["ca.crt"], URL: credentials["url"]}
	return &connection{access: access, database: database, client: database.Client}, nil
}

// parseEndpoints returns each endpoint as https://host:port.
func parseEndpoints(store string, given []string) ([]string, error) {
	var endpoints []string
	for i, text := range given {
		text = strings.ToLower(strings.TrimSpace(text))
		if !strings.Contains(text, "://") {
			text = "https://" + text
		}
		parsed, err := url.Parse(strings.TrimSuffix(text, "/"))
		if err != nil || *parsed != (url.URL{Scheme: "https", Host: parsed.Host}) || !validHost(parsed.Hostname()) {
			// The value is left out, since it may hold a password.
			return nil, chain.Invalid(v1alpha1.ReasonValidationFailed,
				"DataStore %s: spec.etcd.external.endpoints[%d] must have the form https://host:port", store, i)
		}
		endpoints = append(endpoints, "https://"+net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), strconv.Itoa(storekey.ClientPort))))
	}
	return endpoints, nil
}

func validHost(host string) bool {
	return net.ParseIP(host) != nil || len(validation.IsDNS1123Subdomain(strings.TrimSuffix(host, "."))) == 0
}
