package settings

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"simplecode/internal/phrase"
)

var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`) })

// credential is a setting that may hold a key, or name variables that do.
type credential struct {
	key, text string
	header    string // empty for an API key
	variables []string
}

// apiKey is read from the environment only if it is wholly ${NAME}.
func apiKey(key, text string) credential {
	c := credential{key: key, text: text}
	if !strings.HasPrefix(text, "${") { // which spares compiling the pattern
		return c
	}
	if match := variablePattern().FindStringSubmatch(text); match != nil && match[0] == text {
		c.variables = match[1:]
	}
	return c
}

// headers may have ${NAME} anywhere in a value.
func headers(owner string, values map[string]string) []credential {
	var all []credential
	for _, name := range sortedKeys(values) {
		c := credential{key: owner + ".headers." + name, text: values[name], header: name}
		for _, match := range variablePattern().FindAllStringSubmatch(c.text, -1) {
			c.variables = append(c.variables, match[1])
		}
		all = append(all, c)
	}
	return all
}

// literal returns the key that is written in the file itself, if there is one.
func (c credential) literal() string {
	name := strings.ToLower(c.header)
	switch {
	case len(c.variables) > 0:
		return ""
	case c.header == "":
		return c.text
	case slices.ContainsFunc([]string{"auth", "key", "token", "secret", "cookie", "password"}, func(word string) bool { return strings.Contains(name, word) }):
		return c.text[strings.LastIndexByte(c.text, ' ')+1:] // without a scheme such as Bearer
	}
	return ""
}

func (s *Settings) brave() credential {
	return apiKey("websearch.braveApiKey", s.Websearch.BraveAPIKey)
}

func (s *Settings) credentials() []credential {
	all := []credential{s.brave()}
	for name, p := range s.models.Providers {
		owner := "providers." + name
		all = append(append(all, apiKey(owner+".apiKey", p.APIKey)), headers(owner, p.Headers)...)
		for modelName, entry := range p.Models {
			all = append(all, headers(owner+".models."+modelName, entry.Headers)...)
		}
	}
	return all
}

// mistypedVariables names the API keys that are literal, but look like an attempt at a variable.
func (s *Settings) mistypedVariables() []string {
	var keys []string
	for _, c := range s.credentials() {
		if c.header == "" && strings.HasPrefix(c.literal(), "$") {
			keys = append(keys, c.key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (s *Settings) expand(c credential, env []string) (string, error) {
	var pairs []string
	for _, name := range c.variables {
		value := lookup(env, name)
		if value == "" {
			return "", s.source.fault(c.key, phrase.New("variableUnset", "needs the variable %s, which is not set; run `export %[1]s=...` first, or write the key in the file", name))
		}
		pairs = append(pairs, "${"+name+"}", value)
	}
	text := c.text
	if len(pairs) > 0 {
		text = strings.NewReplacer(pairs...).Replace(text)
	}
	if !httpguts.ValidHeaderFieldValue(text) {
		return "", s.source.fault(c.key, phrase.New("keyHasControl", "has a line break or another control character in its value; copy it again"))
	}
	return text, nil
}

// lookup trims the value, since a file with CRLF endings leaves a CR on what it exports.
func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if entryName, value, _ := strings.Cut(entry, "="); entryName == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// BraveKey returns the key for Brave's search, which is empty if none is configured.
func (s *Settings) BraveKey(env []string) (string, error) { return s.expand(s.brave(), env) }

// KeyVariables names every environment variable that the file reads.
func (s *Settings) KeyVariables() []string {
	var names []string
	for _, c := range s.credentials() {
		names = append(names, c.variables...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Secrets returns every key that the file holds or reads from env. The longest is
// first, so that hiding them in order leaves no piece of one that contains another.
func (s *Settings) Secrets(env []string) []string {
	var secrets []string
	for _, c := range s.credentials() {
		secrets = append(secrets, c.literal())
		for _, name := range c.variables {
			secrets = append(secrets, lookup(env, name))
		}
	}
	slices.Sort(secrets)
	secrets = slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool { return secret == "" })
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}
