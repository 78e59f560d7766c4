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
	"berth.dev/berth/service/internal/store/storekey"
)

// connect reads the keys that v1alpha1.ExternalEtcd describes. A managed store's Secret has the same form.
func connect(name string, endpoints []string, credentials pki.Bundle) (*connection, error) {
	clientCA, err := credentials.CA(storekey.ClientCA, time.Now())
	if err != nil {
		return nil, err
	}
	serverCA, ok := credentials["server-ca.crt"]
	if !ok {
		serverCA = credentials.Pair(storekey.ClientCA).Cert
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(serverCA) {
		return nil, errors.New("server-ca.crt holds no PEM certificate")
	}
	config, err := clientTLS(roots, clientCA, credentials.Pair("tls"), rootUser)
	if err != nil {
		return nil, err
	}
	client, err := Dial(endpoints, config)
	if err != nil {
		return nil, err
	}
	access := Access{Endpoints: endpoints, ServerCA: serverCA, ClientCA: clientCA}
	return &connection{name: name, access: access, tls: config, client: client}, nil
}

// clientTLS presents pair or, if that is empty, a new certificate for user.
func clientTLS(roots *x509.CertPool, ca *pki.CA, pair pki.Pair, user string) (*tls.Config, error) {
	if len(pair.Cert)+len(pair.Key) == 0 {
		var err error
		if pair, err = ca.Issue(pki.Leaf{CommonName: user, Client: true}, time.Now()); err != nil {
			return nil, err
		}
	}
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, fmt.Errorf("tls.crt and tls.key: %w", err)
	}
	return &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, nil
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
