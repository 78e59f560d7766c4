package addons

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/internal/yamllimit"
	"berth.dev/berth/service/internal/tenantapi"
)

var (
	// separator takes the rest of its line only if that is blank or a comment.
	separator  = regexp.MustCompile(`(?m)^\x{FEFF}?---(?:[ \t]+#.*|[ \t]*)$|^\x{FEFF}?---[ \t]`)
	lineNumber = regexp.MustCompile(`^yaml: (line \d+):`)
	blank      = regexp.MustCompile(`\A(?:\s*(?:#.*|%YAML .*)?\n?)*\z`)
)

// serverFields are in a manifest that was exported from a cluster, and would be refused or be false here.
var serverFields = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "ownerReferences"}

// parser reads the manifests of one tenant.
type parser struct {
	// found is given each object.
	found func(tenantapi.Object) error
	used  usage
}

// parse passes on the objects of every good document in a file, and returns the fault in
// the first bad one. Documents count from 1, as they stand between separators.
func (p *parser) parse(origin string, file []byte, confidential bool) (first error) {
	file, err := p.unpack(file)
	if err != nil {
		return fmt.Errorf("%s is a damaged gzip file (%w); store it again, as with kubectl create configmap --from-file", origin, err)
	} else if err := p.used.check(); err != nil {
		return err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return fmt.Errorf("%s is not text in UTF-8 or UTF-16", origin)
	}
	documents := separator.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), maxDocuments+2)
	if len(documents) > 1 && blank.MatchString(documents[0]) {
		documents = documents[1:]
	}
	for i, text := range splitJSON(documents) {
		at := tenantapi.Object{Origin: fmt.Sprintf("%s, document %d", origin, i+1), Confidential: confidential}
		err := p.parseDocument(at, []byte(strings.TrimPrefix(text, "\n")))
		if over := p.used.check(); over != nil {
			return over
		}
		first = cmp.Or(first, err)
	}
	return first
}

// unpack returns what a gzip file holds, as far as the limit of size, and any other file as it is.
func (p *parser) unpack(file []byte) ([]byte, error) {
	if !bytes.HasPrefix(file, []byte("\x1f\x8b")) {
		return file, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	file, err = io.ReadAll(io.LimitReader(reader, int64(maxBytes-p.used.unpacked)+1))
	p.used.unpacked += len(file)
	return file, err
}

func (p *parser) parseDocument(at tenantapi.Object, text []byte) error {
	p.used.documents++
	done := admit(len(text) > smallBytes)
	measured, err := yamllimit.Object.Check(text)
	done()
	if err != nil {
		return unreadable(at, err)
	}
	p.used.values, p.used.bytes = p.used.values+measured.Values, p.used.bytes+measured.Bytes
	if err := p.used.check(); err != nil {
		return err
	}

	defer admit(measured.Values > smallValues || measured.Bytes > smallBytes)()
	content, err := decode(text, measured)
	if err != nil {
		return unreadable(at, err)
	} else if content == nil {
		return nil
	}
	objects, err := flatten(at, content)
	for _, object := range objects {
		p.used.objects++
		err = cmp.Or(err, p.found(object))
	}
	return err
}

func unreadable(at tenantapi.Object, err error) error {
	switch {
	case errors.Is(err, yamllimit.ErrTooLarge):
		return fmt.Errorf("%s is %w", at.Origin, err)
	case at.Confidential:
		place := "it"
		if match := lineNumber.FindStringSubmatch(err.Error()); match != nil {
			place = match[1]
		}
		return fmt.Errorf("%s is not valid YAML: look at %s", at.Origin, place)
	default:
		cause := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")
		return fmt.Errorf("%s is not valid YAML: %s", at.Origin, excerpt.Of(cause, 300))
	}
}

// flatten returns the object, or the items of a list.
func flatten(at tenantapi.Object, content any) ([]tenantapi.Object, error) {
	fields, _ := content.(map[string]any)
	at.Unstructured = &unstructured.Unstructured{Object: fields}
	if items, has := fields["items"]; has && strings.HasSuffix(at.GetKind(), "List") {
		list, _ := items.([]any)
		if items != nil && list == nil {
			return nil, fmt.Errorf("%s: items must be a list", at.Origin)
		}
		var objects []tenantapi.Object
		for i, item := range list {
			found, err := flatten(tenantapi.Object{Origin: fmt.Sprintf("%s, item %d", at.Origin, i+1), Confidential: at.Confidential}, item)
			if objects = append(objects, found...); err != nil {
				return objects, err
			}
		}
		return objects, nil
	}

	kind := at.GroupVersionKind()
	if kind.Kind == "" || kind.Version == "" || at.GetName() == "" {
		return nil, fmt.Errorf("%s needs apiVersion, kind and metadata.name", at.Origin)
	}
	if namespace, _, _ := unstructured.NestedFieldNoCopy(fields, "metadata", "namespace"); namespace != nil && namespace != at.GetNamespace() {
		return nil, fmt.Errorf("%s: metadata.namespace must be text; put it in quotes", at.Origin)
	}
	for _, part := range []string{kind.Group, kind.Version, at.GetNamespace(), at.GetName()} {
		if len(rest.IsValidPathSegmentName(part)) > 0 || len(part) > 253 {
			return nil, fmt.Errorf("%s has an apiVersion, namespace or name that Kubernetes cannot use", at.Origin)
		}
	}
	// Charts often give these a namespace, which would hide that two of them are one object.
	if kind.Group == rbacv1.GroupName && strings.HasPrefix(kind.Kind, "Cluster") {
		at.SetNamespace("")
	}
	delete(fields, "status")
	for _, field := range serverFields {
		unstructured.RemoveNestedField(fields, "metadata", field)
	}
	return []tenantapi.Object{at}, nil
}
