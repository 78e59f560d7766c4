package addons

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"berth.dev/berth/service/internal/tenantapi"
)

// blockMap and jsonMap spell the same ConfigMap.
func blockMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func jsonMap(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

func inUTF16(order unicode.Endianness, text string) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

func gzipped(text string) string {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.String()
}

func TestParseRefusesBadGzipFiles(t *testing.T) {
	whole := gzipped(blockMap("a"))
	for text, says := range map[string]string{whole[:len(whole)-4]: "damaged gzip file", gzipped(strings.Repeat(" ", maxBytes+1)): "more than 8 MiB"} {
		if objects, err := parse("source", []byte(text), false); len(objects) > 0 || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %d objects and %v, want none and %q", len(objects), err, says)
		}
	}
}

// parse collects what a new parser finds in one file.
func parse(origin string, file []byte, confidential bool) (objects []tenantapi.Object, err error) {
	p := parser{found: func(object tenantapi.Object) error { objects = append(objects, object); return nil }}
	err = p.parse(origin, file, confidential)
	return objects, err
}

type parseCase struct {
	file string
	// found lists each object as "place=name". fault is the start of the error, after the source.
	found, fault string
}

func parseCases() map[string]parseCase {
	a, b := blockMap("a"), blockMap("b")
	two := a + "---\n" + b
	const both, list = "1=a 2=b", "apiVersion: v1\nkind: List\nitems: "
	return map[string]parseCase{
		"two documents":                  {file: two, found: both},
		"CRLF":                           {file: strings.ReplaceAll(two, "\n", "\r\n"), found: both},
		"CR":                             {file: strings.ReplaceAll(two, "\n", "\r"), found: both},
		"a BOM":                          {file: "\ufeff---\n" + two, found: both},
		"joined files with BOMs":         {file: "\ufeff" + a + "\ufeff---\n" + b, found: both},
		"UTF-16LE":                       {file: inUTF16(unicode.LittleEndian, two), found: both},
		"UTF-16BE":                       {file: inUTF16(unicode.BigEndian, two), found: both},
		"gzipped":                        {file: gzipped("\ufeff" + two), found: both},
		"gzipped files, joined":          {file: gzipped(a+"---\n") + gzipped(b), found: both},
		"an empty file":                  {},
		"only comments":                  {file: "# one\n\n  # two"},
		"a heading is no document":       {file: "# licence\n---\n" + two + "---", found: both},
		"empty documents count":          {file: a + "---\n---\n# note\n---\n" + b, found: "1=a 4=b"},
		"end markers":                    {file: a + "...\n---\n" + b + "...\n", found: both},
		"a comment on a separator":       {file: a + "--- # next\n" + b, found: both},
		"content on a separator":         {file: a + "--- " + jsonMap("b"), found: both},
		"a list":                         {file: list + "[" + jsonMap("a") + "," + jsonMap("b") + "]", found: "1, item 1=a 1, item 2=b"},
		"empty lists":                    {file: list + "[]\n---\n" + list},
		"JSON with tabs":                 {file: strings.ReplaceAll(jsonMap("a"), ", ", ",\n\t"), found: "1=a"},
		"a bad document spares others":   {file: a + "---\n[\n---\n" + b + "---\n]", found: "1=a 3=b", fault: "2 is not valid YAML"},
		"a missing separator":            {file: a + b, fault: "1 is not valid YAML"},
		"a repeated key":                 {file: a + "  name: b\n", fault: "1 is not valid YAML"},
		"a repeated key in JSON":         {file: jsonMap(`a", "name": "b`), fault: "1 is not valid"},
		"prose":                          {file: "404: Not Found", fault: "1 needs apiVersion, kind and metadata.name"},
		"a bare sequence":                {file: "- a", fault: "1 needs apiVersion"},
		"no name":                        {file: blockMap(""), fault: "1 needs apiVersion"},
		"a bad item":                     {file: list + "[" + jsonMap("a") + ", 7]", found: "1, item 1=a", fault: "1, item 2 needs apiVersion"},
		"items that are no list":         {file: list + "{}", fault: "1: items must be a list"},
		"a name that is a path":          {file: blockMap("../a"), fault: "1 has an apiVersion, namespace or name that Kubernetes cannot use"},
		"a long name":                    {file: blockMap(strings.Repeat("a", 254)), fault: "1 has an apiVersion"},
		"endless nesting":                {file: strings.Repeat("[", 20000), fault: "1 is not valid YAML"},
		"joined JSON objects":            {file: jsonMap("a") + "\n" + jsonMap("b") + jsonMap("c"), found: "1=a 2=b 3=c"},
		"JSON that is cut short":         {file: jsonMap("a") + "\n" + jsonMap("b")[:20], fault: "1 is not valid YAML"},
		"text after an end marker":       {file: a + "...\n" + b, fault: "1 is not valid YAML"},
		"text left of an indented start": {file: "  " + strings.ReplaceAll(a, "\n", "\n  ") + "\n" + b, fault: "1 is not valid YAML"},
		"a directive":                    {file: "%YAML 1.2\n---\n" + two, found: both},
		"a namespace that is a number":   {file: a + "  namespace: 2024\n", fault: "1: metadata.namespace must be text"},
		"aliases that multiply a text": {
			file: a + "x: &x " + strings.Repeat("x", 4096) + "\nz: [" + strings.Repeat("*x,", 500) + "]", fault: "1 is too large: with its aliases",
		},
	}
}

func TestParseFindsObjectsAndFaults(t *testing.T) {
	const source = "ConfigMap cni, key all.yaml"
	for name, c := range parseCases() {
		t.Run(name, func(t *testing.T) {
			objects, err := parse(source, []byte(c.file), false)
			var found []string
			for _, object := range objects {
				found = append(found, strings.TrimPrefix(object.Origin, source+", document ")+"="+object.GetName())
			}
			if got := strings.Join(found, " "); got != c.found {
				t.Errorf("found %q, want %q", got, c.found)
			}
			if (err != nil) != (c.fault != "") || err != nil && !strings.HasPrefix(err.Error(), source+", document "+c.fault) {
				t.Errorf("got the error %v, want %q", err, c.fault)
			}
		})
	}
}

func TestParseKeepsContent(t *testing.T) {
	a := blockMap("a")
	for name, c := range map[string]struct{ file, want string }{
		"a separator in a block scalar": {a + "data:\r\n  k: |\r\n    x\r\n    ---\r\n    ...\r\n", `"data": {"k": "x\n---\n...\n"}`},
		"text in UTF-16":                {inUTF16(unicode.LittleEndian, a+"data: {k: é😀}"), `"data": {"k": "é😀"}`},
		"a large integer":               {a + "size: 9007199254740993", `"size": 9007199254740993`},
		"anchors and a merge":           {a + "one: &x {k: v}\ntwo: {<<: *x, l: w}", `"one": {"k": "v"}, "two": {"k": "v", "l": "w"}`},
		"an export": {a + "  uid: u\n  resourceVersion: '1'\n  generation: 2\n  creationTimestamp: null\n  managedFields: [{}]\n  selfLink: /a\n" +
			"status: {phase: x}\ndata: {status: kept}", `"data": {"status": "kept"}`},
		"a merge that is overridden": {a + "one: &x {k: v}\ntwo: {<<: *x, k: w}", `"one": {"k": "v"}, "two": {"k": "w"}`},
		"JSON's own escapes":         {strings.TrimSuffix(jsonMap("a"), "}") + `, "k": "a\/b \ud83d\ude00"}`, `"k": "a/b 😀"`},
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := parse("file", []byte(c.file), false)
			if err != nil || len(objects) != 1 {
				t.Fatalf("got %v and %v", objects, err)
			}
			want := objects[0].NewEmptyInstance()
			if err := json.Unmarshal([]byte(strings.TrimSuffix(jsonMap("a"), "}")+", "+c.want+"}"), want); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want.UnstructuredContent(), objects[0].Object); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestParseQuotesNothingConfidential(t *testing.T) {
	const value = "8675309"
	for _, text := range []string{
		"k: *x" + value,
		"x" + value + ": 1\nx" + value + ": 2",
		"k: !!int x" + value,
		"? [" + value + "]\n: 1",
		"~: " + value,
		`{"` + value + `": 1, "` + value + `": 2}`,
		value,
		blockMap(value + "/"),
		"k: !!int line " + value,
	} {
		_, err := parse("Secret s", []byte(text), true)
		if err == nil || strings.Contains(err.Error(), value) || !strings.HasPrefix(err.Error(), "Secret s, document 1") {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if _, err := parse("Secret s", []byte("a: 1\nb: 2\nc: d: e"), true); err == nil || !strings.HasSuffix(err.Error(), "look at line 3") {
		t.Errorf("the line is not named: %v", err)
	}
}

func TestParseRefusesNestedAliases(t *testing.T) {
	text := blockMap("a") + "k0: &k0 x\n"
	for i := range 9 {
		text += fmt.Sprintf("k%[1]d: &k%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*k%d,", i), 9))
	}
	if _, err := parse("file", []byte(text), false); err == nil || !strings.Contains(err.Error(), "alias") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases() {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		objects, err := parse("source", file, true)
		if err != nil && !strings.HasPrefix(err.Error(), "source") {
			t.Errorf("the error names no source: %v", err)
		}
		for _, object := range objects {
			if !object.Confidential || object.GetKind() == "" || object.GetName() == "" || strings.ContainsAny(object.GetNamespace()+object.GetName(), "/%") {
				t.Errorf("got %+v", object)
			}
			// A session copies and digests each object, and either panics on what is not plain JSON.
			if _, err := json.Marshal(object.DeepCopy().Object); err != nil {
				t.Error(err)
			}
		}
	})
}
