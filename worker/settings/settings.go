// Package settings reads the user's settings.json, and turns a choice of model into
// all that a request needs. Every fault names the file, the key and the fix.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"simplecode/internal/phrase"
	"simplecode/internal/places"
	"simplecode/ipc"
)

// FileName is the settings file's name within the SimpleCode home.
const FileName = places.SettingsName

const maxFileBytes = 1 << 20

// Settings is a checked settings file, with defaults filled in.
// The struct tags are the file's grammar; see decode.go.
type Settings struct {
	// File is the path that the settings came from.
	File string
	// Warnings tell of keys that were ignored, or that may not do what was meant.
	Warnings []string
	// WarningPhrases are the Warnings for a client to translate.
	WarningPhrases []phrase.Phrase

	Bash      Bash      `json:"bash"`
	Loop      Loop      `json:"loop"`
	Jobs      Jobs      `json:"jobs"`
	Notify    Notify    `json:"notify"`
	Approval  Approval  `json:"approval"`
	Budget    Budget    `json:"budget"`
	Daemon    Daemon    `json:"daemon"`
	Memory    Memory    `json:"memory"`
	Webfetch  Webfetch  `json:"webfetch"`
	Websearch Websearch `json:"websearch"`

	models modelSettings
	source *source
}

// Bash limits the agent's commands.
type Bash struct {
	DefaultTimeoutMs int    `json:"defaultTimeoutMs" min:"1"`
	MaxTimeoutMs     int    `json:"maxTimeoutMs" min:"1"`
	KillGraceMs      int    `json:"killGraceMs"`
	MaxOutputChars   int    `json:"maxOutputChars" min:"1"`
	Sandbox          string `json:"sandbox" enum:"auto required none"`
}

// Loop limits a turn and its requests.
type Loop struct {
	MaxIterations       int   `json:"maxIterations" min:"1"`
	StreamIdleTimeoutMs int   `json:"streamIdleTimeoutMs" min:"1"`
	Retry               Retry `json:"retry"`
}

// Retry says how a request that failed is repeated. MaxAttempts counts the first one.
type Retry struct {
	MaxAttempts    int     `json:"maxAttempts"`
	InitialDelayMs int     `json:"initialDelayMs"`
	MaxDelayMs     int     `json:"maxDelayMs"`
	BackoffFactor  float64 `json:"backoffFactor" min:"1"`
	// MinDurationMs keeps the attempts going past MaxAttempts. It is 0 if the file sets only MaxAttempts.
	MinDurationMs int `json:"minDurationMs"`
}

// Jobs says what follows a job's end.
type Jobs struct {
	Wake bool `json:"wake"`
}

// Notify says how the user hears of a card, and of the end of a turn that took longer than AfterMs.
type Notify struct {
	Command string `json:"command"`
	AfterMs int    `json:"afterMs"`
}

// Approval says what raises a card, and how long that waits.
type Approval struct {
	// Permission holds in the folders where the user has chosen none.
	Permission string `json:"permission" enum:"ask auto plan"`
	TimeoutMs  int    `json:"timeoutMs" min:"1"`
}

// Daemon says how long an idle worker stays.
type Daemon struct {
	IdleExitMs int `json:"idleExitMs" min:"1"`
}

// Memory says when the context is compacted, and how far, as shares of the window.
type Memory struct {
	HighWater    float64   `json:"highWater" min:"0.01" max:"1"`
	LowWater     float64   `json:"lowWater" min:"0.01" max:"1"`
	SummaryModel Reference `json:"summaryModel"`
	// MaxContextTokens, unless it is 0, is a size at which the context is compacted, however large the window.
	MaxContextTokens int `json:"maxContextTokens"`
	// CacheTTL says how long the provider keeps its prompt cache, or is asked to.
	CacheTTL string `json:"cacheTtl" enum:"auto 5m 1h"`
	// Pointers follows a user's message with the compacted turns that it clearly matches.
	Pointers bool `json:"pointers"`
}

// Webfetch limits the webfetch command.
type Webfetch struct {
	TimeoutMs    int `json:"timeoutMs" min:"1"`
	MaxBytes     int `json:"maxBytes" min:"1"`
	MaxChars     int `json:"maxChars" min:"1"`
	MaxRedirects int `json:"maxRedirects"`
	MaxImages    int `json:"maxImages"`
}

// Websearch chooses the search engine. Settings.BraveKey expands BraveAPIKey.
type Websearch struct {
	SearxngURL  string `json:"searxngUrl" format:"url"`
	BraveAPIKey string `json:"braveApiKey"`
	ExaURL      string `json:"exaUrl" format:"url"`
	BraveURL    string `json:"braveUrl" format:"url"`
}

// modelSettings is the part of the file that is about models.
type modelSettings struct {
	Provider      string              `json:"provider" need:"provider"`
	Model         string              `json:"model" need:"providersModel"`
	VisionModel   Reference           `json:"visionModel"`
	FallbackModel Reference           `json:"fallbackModel"`
	Request       request             `json:"request"`
	Providers     map[string]provider `json:"providers" need:"providers"`
}

type provider struct {
	Protocol  string                     `json:"protocol" enum:"anthropic-messages openai-responses openai-chat" need:"protocol"`
	BaseURL   string                     `json:"baseUrl" format:"url" need:"url"`
	APIKey    string                     `json:"apiKey" need:"key"`
	Dialect   string                     `json:"dialect" enum:"generic openai deepseek glm kimi qwen openrouter gemini"`
	Headers   map[string]string          `json:"headers" max:"100"`
	ExtraBody map[string]json.RawMessage `json:"extraBody" max:"100"`
	Models    map[string]modelEntry      `json:"models" need:"models"`
}

type modelEntry struct {
	ContextWindow int `json:"contextWindow" min:"1000" need:"window"`
	Capabilities  struct {
		Images bool `json:"images"`
	} `json:"capabilities"`
	Price     rates                      `json:"price"`
	Request   request                    `json:"request"`
	Headers   map[string]string          `json:"headers" max:"100"`
	ExtraBody map[string]json.RawMessage `json:"extraBody" max:"100"`
}

type request struct {
	MaxTokens int      `json:"maxTokens" min:"1"`
	Effort    string   `json:"effort" enum:"low medium high xhigh max"`
	Thinking  Thinking `json:"thinking"`
}

func defaults() *Settings {
	return &Settings{
		Bash: Bash{DefaultTimeoutMs: 120_000, MaxTimeoutMs: 600_000, KillGraceMs: 2000, MaxOutputChars: 30_000, Sandbox: "auto"},
		Loop: Loop{
			MaxIterations: 500, StreamIdleTimeoutMs: 300_000,
			Retry: Retry{MaxAttempts: 6, InitialDelayMs: 500, MaxDelayMs: 30_000, BackoffFactor: 2, MinDurationMs: 300_000},
		},
		Jobs:     Jobs{Wake: true},
		Notify:   Notify{AfterMs: 10_000},
		Approval: Approval{Permission: "ask", TimeoutMs: 300_000},
		Daemon:   Daemon{IdleExitMs: 600_000},
		Memory:   Memory{HighWater: 0.75, CacheTTL: "auto", Pointers: true},
		Webfetch: Webfetch{TimeoutMs: 30_000, MaxBytes: 5 << 20, MaxChars: 100_000, MaxRedirects: 5, MaxImages: 3},
	}
}

// Has reports whether the file itself gives a key, such as "memory.maxContextTokens".
func (s *Settings) Has(key string) bool { return s.source.given[key] }

// Load reads the settings of a SimpleCode home. Its errors have ipc.CodeSettings.
func Load(home string) (*Settings, error) { return new(Loader).Load(home) }

// Loader is for a program that loads the settings often. It parses the file again only when its text has changed,
// so its callers share the result and must not change it. The zero value is ready, and safe for concurrent use.
type Loader struct {
	mu   sync.Mutex
	data []byte
	last *Settings
}

// Load is like the function Load.
func (l *Loader) Load(home string) (*Settings, error) {
	path := filepath.Join(home, FileName)
	data, err := readFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil || l.last.File != path || !bytes.Equal(l.data, data) {
		s, err := Parse(path, data)
		if err != nil {
			return s, err
		}
		l.data, l.last = data, s
	}
	return l.last, nil
}

func unreadable(path string, err error) error {
	problem := &ipc.SettingsProblem{File: path, Missing: errors.Is(err, fs.ErrNotExist)}
	message := phrase.New("settingsUnreadable", "cannot read the settings (%v); mend that, or move %s away and run `sc init`", err, path)
	if problem.Missing {
		message = phrase.New("noSettings", "there is no %s yet; run `sc init` to choose a provider and a model", path)
	}
	return settingsError(problem, message)
}

func readFile(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO must not hang us
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileBytes+1))
}

// Parse checks data as the content of the settings file at path.
func Parse(path string, data []byte) (*Settings, error) {
	s := defaults()
	s.File, s.source = path, &source{path: path, places: map[string]position{}, given: map[string]bool{}}
	root, err := s.source.parse(data)
	if err != nil {
		return nil, err
	}
	d := decoder{source: s.source}
	if err := d.object("", root, &s.models, s); err != nil {
		return nil, err
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	for _, key := range s.mistypedVariables() {
		d.warn(phrase.New("keyIsLiteral", "%s is sent as it is written; to read it from the environment, write ${NAME} and nothing else", key))
	}
	s.Warnings, s.WarningPhrases = phrase.Texts(d.warnings), d.warnings
	return s, nil
}
