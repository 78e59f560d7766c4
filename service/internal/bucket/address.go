package bucket

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const defaultRegion = "us-east-1"

var (
	bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	regionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*$`)
)

// address is a v1alpha1.S3 in its normal form.
type address struct {
	// endpoint is empty for Amazon's.
	endpoint, region, bucket string
	// secret names the credentials, for messages.
	secret string
}

func (a address) String() string {
	return fmt.Sprintf("bucket %s at %s", a.bucket, cmp.Or(a.endpoint, "Amazon S3 in "+a.region))
}

// Validate checks what can be checked without a Secret. Its error begins with the field's path under the destination.
func Validate(d v1alpha1.Destination) error {
	_, err := parse(d.S3)
	return err
}

// Location joins a destination's prefix and further parts, with one slash between each two and none around them.
func Location(d v1alpha1.Destination, parts ...string) string {
	return strings.TrimPrefix(path.Join("/", strings.TrimSpace(d.S3.Prefix), path.Join(parts...)), "/")
}

func parse(given v1alpha1.S3) (address, error) {
	endpoint, err := parseEndpoint(strings.TrimSpace(given.Endpoint))
	a := address{
		endpoint: endpoint,
		region:   cmp.Or(strings.TrimSpace(given.Region), defaultRegion),
		bucket:   strings.Trim(strings.TrimPrefix(strings.TrimSpace(given.Bucket), "s3://"), "/"),
		secret:   strings.TrimSpace(given.CredentialsSecretName),
	}
	// Other servers may tell letter case apart.
	if endpoint == "" {
		a.region = strings.ToLower(a.region)
	}
	switch prefix := strings.TrimSpace(given.Prefix); {
	case err != nil:
		return address{}, fmt.Errorf("s3.endpoint %w", err)
	case !regionName.MatchString(a.region):
		return address{}, fmt.Errorf("s3.region %q is not a region; write one such as eu-west-1", given.Region)
	case !bucketName.MatchString(a.bucket):
		return address{}, fmt.Errorf("s3.bucket %q is not a bucket's name; give the name alone, and any folder as prefix", given.Bucket)
	case strings.Contains(prefix, "..") || strings.ContainsFunc(prefix, unicode.IsControl):
		return address{}, fmt.Errorf(`s3.prefix %q holds ".." or a control character; write a plain folder such as backups/prod`, given.Prefix)
	}
	return a, nil
}

// parseEndpoint does not quote what it refuses, which may hold a password.
func parseEndpoint(given string) (string, error) {
	if given == "" {
		return "", nil
	} else if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	u, err := url.Parse(given)
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("is not a server's URL; write one such as https://s3.example.com")
	case u.User != nil:
		return "", errors.New("holds credentials; put them in the Secret that credentialsSecretName names")
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && forbidden(ip) {
		return "", errors.New("is a link-local, unspecified or metadata address, which Berth does not dial; give the server's own address")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}
