package mcpconfig

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sample = `{"servers": {
  "db": {"command": "npx", "args": ["-y", "数据库", "3"], "cwd": ".", "env": {"TOKEN": "${DB_TOKEN}", "PRICE": "$5", "PORT": "80"}},
  "docs": {"url": "https://docs.example/mcp", "headers": {"Authorization": "Bearer ${DOCS_KEY}"}}
}}`

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "mcp.json"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(home)
}

func mustLoad(t *testing.T, text string) *Config {
	t.Helper()
	config, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	want := map[string]Server{
		"db":   {Command: "npx", Args: []string{"-y", "数据库", "3"}, Cwd: ".", Env: map[string]string{"TOKEN": "t", "PRICE": "$5", "PORT": "80"}, Headers: map[string]string{}},
		"docs": {URL: "https://docs.example/mcp", Env: map[string]string{}, Headers: map[string]string{"Authorization": "Bearer k"}},
	}
	for name, text := range map[string]string{
		"clean":      sample,
		"BOM":        "\uFEFF" + sample,
		"UTF-16":     utf16,
		"CRLF":       strings.ReplaceAll(sample, "\n", "\r\n"),
		"comments":   "/* mine */" + strings.Replace(sample, "\n", ` "$comment": "two", // servers`+"\n", 1) + " // end",
		"comma":      strings.Replace(sample, "\n}}", ",\n},}", 1),
		"mcpServers": strings.Replace(sample, "servers", "mcpServers", 1),
		"both":       `{"mcpServers": {"db": {"command": "old"}},` + sample[1:],
		"numbers":    strings.NewReplacer(`"3"`, "3", `"80"`, "80").Replace(sample),
		"VS Code":    strings.NewReplacer("${", "${env:", `"url"`, `"type": "http", "url"`).Replace(sample),
		"defaults":   strings.NewReplacer("$5", "${PRICE:-$5}${MORE:-}", "DB_TOKEN", "DB_TOKEN:-none").Replace(sample),
		"disabled":   strings.Replace(sample, "\n", `"off": {"command": "x", "disabled": true},`, 1),
	} {
		config, got := mustLoad(t, text), map[string]Server{}
		for _, server := range config.Names() {
			got[server], _ = config.Resolve(server, []string{"DB_TOKEN=stale", "DB_TOKEN=t", "DOCS_KEY=k"})
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestNoServers(t *testing.T) {
	if config, err := Load(t.TempDir()); err != nil || len(config.Names()) > 0 {
		t.Errorf("without a file: %v, %v", config, err)
	}
	for _, text := range []string{"", "\n", "{}", `{"servers": {}}`, `{"servers": null}`, `{"$schema": "x"}`} {
		if names := mustLoad(t, text).Names(); len(names) > 0 {
			t.Errorf("%q has %v", text, names)
		}
	}
}

func TestBrokenFile(t *testing.T) {
	for text, want := range map[string]string{
		"{\"servers\": {\n\"a\": {\"env\": {\"KEY\": sk-unquoted}}}}": "line 2, column 22",
		`{"servers": [1]}`:                       `expected {"servers"`,
		strings.Repeat(" ", maxFileBytes) + "{}": "larger than 1 MiB",
		strings.Repeat("[", maxBrackets+1):       "more than 10000",
		`[]`:                                     `expected {"servers"`,
		`{"db": {"command": "x"}}`:               `expected {"servers"`,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-") {
			t.Errorf("%.80s: got %v, want %s", text, err, want)
		}
	}
}

func TestBrokenFileStillHidesItsVariables(t *testing.T) {
	config, err := load(t, strings.Replace(sample, `"npx",`, `"${npx"`, 1))
	if err == nil || len(config.Names()) > 0 || !slices.Equal(config.Variables(), []string{"DB_TOKEN", "DOCS_KEY"}) {
		t.Errorf("%v, with servers %q and variables %q", err, config.Names(), config.Variables())
	}
	if got := config.Secrets([]string{"DB_TOKEN=value"}); !slices.Equal(got, []string{"value"}) {
		t.Errorf("secrets %q", got)
	}
}

func TestOneBadServerSparesTheRest(t *testing.T) {
	for entry, want := range map[string]string{
		`{}`:                                     `either "command" or "url"`,
		`"npx"`:                                  `either "command" or "url"`,
		`{"command": "x", "url": "http://x"}`:    `either "command" or "url"`,
		`{"command": "x", "args": "-y a"}`:       `"args" cannot be a JSON string`,
		`{"url": "localhost:3000"}`:              "http://",
		`{"url": "http://x/sse", "type": "sse"}`: "streamable HTTP",
		`{"command": "x", "env": {"A": "${B}"}}`: "A needs ${B}, which is not set",
		`{"command": "x", "disabled": true}`:     "no enabled server",
	} {
		config := mustLoad(t, `{"servers": {"good": {"command": "x"}, "tools": {"command": "x"}, "bad": `+entry+`}}`)
		if _, err := config.Resolve("bad", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
		if _, err := config.Resolve("tools", nil); err == nil || !strings.Contains(err.Error(), "rename") {
			t.Errorf("a server named tools: %v", err)
		}
		if _, err := config.Resolve("good", nil); err != nil {
			t.Error(err)
		}
	}
}

func TestSecrets(t *testing.T) {
	config := mustLoad(t, `{"servers": {
	  "a": {"command": "x", "args": ["--api-key", "in-args", "plain", "--header", "Authorization: Bearer of-a-bridge", "--token=joined", "postgres://me:arg-password@db/x?ssl=on"], "env": {
	    "ANY": "${A_VALUE}", "API_KEY": "literal", "NODE_ENV": "production", "PATH": "${HOME}/bin:${PATH}", "DIR": "${DATA}", "UNSET": "${NOT_SET}"}},
	  "b": {"url": "https://x/mcp?apiKey=in-url&tools=all", "headers": {"Authorization": "Bearer in-header", "Accept-Language": "zh"}},
	  "broken": {"args": 1, "disabled": true, "env": {"X": "${OF_BROKEN}"}}}}`)
	if got, want := config.Variables(), []string{"A_VALUE", "DATA", "NOT_SET", "OF_BROKEN"}; !slices.Equal(got, want) {
		t.Errorf("variables %q, want %q", got, want)
	}
	got := config.Secrets([]string{"A_VALUE=/from-the-environment", "OF_BROKEN=still-hidden!", "HOME=/home/me", "PATH=/bin", "DATA=" + t.TempDir()})
	if want := []string{"/from-the-environment", "still-hidden!", "arg-password", "of-a-bridge", "in-header", "in-args", "literal", "in-url", "joined"}; !slices.Equal(got, want) {
		t.Errorf("secrets %q, want %q", got, want)
	}
}

func TestAURLsSecretsAreKnownAsWrittenAndDecoded(t *testing.T) {
	for address, want := range map[string][]string{
		"postgres://me:pass%40word@db/x":           {"pass%40word", "pass@word"},
		"https://x/mcp?a=b&key=one+two%3d#part":    {"one+two%3d", "one two="},
		"mysql://me:100%@sure@db":                  {"100%@sure"},
		"jdbc:postgresql://db/x?password=in-query": {"in-query"},
		"https://x:8080/@me?page=1":                nil,
	} {
		config := mustLoad(t, `{"servers": {"a": {"command": "x", "env": {"ADDRESS": "`+address+`"}}}}`)
		if got := config.Secrets(nil); !slices.Equal(got, want) {
			t.Errorf("%s: secrets %q, want %q", address, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(`{"mcpServers": {"": {"args": ["--key", "-", "="], "env": {"a": "${${}"}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		config := &Config{servers: map[string]entry{}}
		if config.parse([]byte(text)) != nil {
			return
		}
		for _, name := range config.Names() {
			if server, err := config.Resolve(name, nil); err == nil && (server.Command == "") == (server.URL == "") {
				t.Errorf("%+v is neither kind of server", server)
			}
		}
		if slices.Contains(config.Secrets(nil), "") {
			t.Error("an empty secret would match everywhere")
		}
	})
}
