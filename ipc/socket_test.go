package ipc

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"simplecode/internal/phrase"
)

var (
	echo    = Method[string, string]{"echo"}
	explode = Method[None, None]{"explode"}
	counted = Notification[int]{"counted"}
	count   = Method[int, None]{"count"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T) (socket string) {
	paths := PathsOf(filepath.Join(t.TempDir(), strings.Repeat("很长", 30)))
	must(t, paths.MakeRun())
	t.Cleanup(func() { _ = os.RemoveAll(paths.Run) })
	socket = paths.ToolSocket("/any/folder")
	if len(socket) > 103 {
		t.Errorf("%s is too long for macOS", socket)
	}
	listener, err := Listen(socket)
	must(t, err)
	var mux Mux
	echo.Handle(&mux, func(_ context.Context, text string) (string, error) { return text, nil })
	explode.Handle(&mux, func(context.Context, None) (None, error) { panic("on purpose") })
	count.Handle(&mux, func(ctx context.Context, upTo int) (_ None, err error) {
		for n := 0; n < upTo && err == nil; n++ {
			err = counted.Send(ConnOf(ctx), n)
		}
		return None{}, err
	})
	go (&Server{Mux: &mux}).Serve(t.Context(), listener) //nolint:errcheck // a failure shows in the dial
	return socket
}

func mustDial(t *testing.T, socket string, mux *Mux) *Conn {
	conn, err := Dial(t.Context(), socket, HelloParams{}, mux)
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// dialRaw is another program's client: it has only the protocol page to go by.
func dialRaw(t *testing.T, socket string) (exchange func(string) string) {
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }}
	ws, _, err := websocket.Dial(t.Context(), "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}) //nolint:bodyclose // the WebSocket owns it
	must(t, err)
	t.Cleanup(func() { _ = ws.CloseNow() })
	return func(message string) string {
		_ = ws.Write(t.Context(), websocket.MessageText, []byte(message)) // a refusal shows in the read
		_, answer, err := ws.Read(t.Context())
		if err != nil {
			return "closed: " + err.Error()
		}
		return string(answer)
	}
}

func TestTheHandshakeAndBadRequests(t *testing.T) {
	exchange := dialRaw(t, serve(t))
	for _, step := range [][2]string{
		{`"method":"echo","params":"x"`, "send hello first"},
		{`"method":"hello","params":{"protocol":99}`, "sc stop --all"},
		{`"method":"hello","params":{"protocol":1,"later":true}`, `"protocol":1`},
		{`"method":"nope"`, "-32601"},
		{`"method":"nope"`, `"data":{"phrase":{"kind":"noMethod",`},
		{`"method":"echo","params":[1]`, "-32602"},
		{`"method":"explode"`, "hit a bug"},
		{`"method":"echo","params":"still here"`, `"result":"still here"`},
	} {
		if answer := exchange(`{"jsonrpc":"2.0","id":1,` + step[0] + `}`); !strings.Contains(answer, step[1]) {
			t.Errorf("%s gave %s", step[0], answer)
		}
	}
}

func TestAMessageHasALimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it sends a large message")
	}
	socket, huge := serve(t), strings.Repeat("x", MaxMessageBytes)
	conn := mustDial(t, socket, nil)
	if _, err := echo.Call(t.Context(), conn, huge); err == nil || !strings.Contains(err.Error(), "over the limit of 64 MiB") {
		t.Errorf("sending too much: %v", err)
	}
	if answer := dialRaw(t, socket)(huge + "x"); !strings.HasPrefix(answer, "closed") {
		t.Errorf("receiving too much: %.100s", answer)
	}
	if answer, err := echo.Call(t.Context(), mustDial(t, socket, nil), huge[:1<<20]); err != nil || len(answer) != 1<<20 {
		t.Errorf("a large message gave %d bytes, %v", len(answer), err)
	}
}

func TestNotificationsKeepTheirOrder(t *testing.T) {
	var mux Mux
	next := 0
	counted.Handle(&mux, func(_ context.Context, n int) {
		if n == next {
			next++
		}
	})
	if _, err := count.Call(t.Context(), mustDial(t, serve(t), &mux), 1000); err != nil || next != 1000 {
		t.Errorf("%d in order, %v", next, err)
	}
}

func TestDrainWaitsForRepliesButNotForLinksThatEnded(t *testing.T) {
	paths := PathsOf(t.TempDir())
	t.Cleanup(func() { _ = os.RemoveAll(paths.Run) })
	listener, err := Listen(paths.SupervisorSocket())
	must(t, err)
	arrived, release := make(chan struct{}), make(chan struct{})
	server := Server{Mux: &Mux{}}
	echo.Handle(server.Mux, func(_ context.Context, text string) (string, error) {
		arrived <- struct{}{}
		if text == "stuck" {
			<-t.Context().Done()
		}
		<-release
		return text, nil
	})
	serving, stop := context.WithCancel(t.Context())
	defer stop()
	go server.Serve(serving, listener) //nolint:errcheck // a failure shows in the dial

	leaver, stayer := mustDial(t, paths.SupervisorSocket(), nil), mustDial(t, paths.SupervisorSocket(), nil)
	go echo.Call(t.Context(), leaver, "stuck") //nolint:errcheck // it never gets an answer
	answer := make(chan string)
	go func() {
		text, _ := echo.Call(t.Context(), stayer, "late")
		answer <- text
	}()
	<-arrived
	<-arrived
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	if server.Drain(expired) == nil {
		t.Error("Drain succeeded while replies were owed")
	}
	leaver.Close()
	close(release)
	must(t, server.Drain(t.Context()))
	stop()
	if text := <-answer; text != "late" {
		t.Errorf("the reply was %q", text)
	}
}

func TestASignalSparesAStrangerWithTheSamePID(t *testing.T) {
	cmd := exec.Command("sleep", "300")
	must(t, cmd.Start())
	process, err := FindProcess(cmd.Process.Pid)
	must(t, err)
	earlier := Process{PID: process.PID, Start: process.Start - 1}
	for _, gone := range []Process{earlier, {}} {
		if err := gone.Signal(syscall.Signal(0)); !errors.Is(err, os.ErrProcessDone) {
			t.Errorf("%+v: %v", gone, err)
		}
	}
	must(t, process.Signal(syscall.SIGKILL))
	if cmd.Wait() == nil || process.Alive() {
		t.Error("the process was not killed")
	}
}

func TestALogKeepsItsEndWithinTheCap(t *testing.T) {
	file, err := os.OpenFile(filepath.Join(t.TempDir(), "log"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	defer file.Close()
	line := strings.Repeat("x", 9999) + "\n"
	for _, text := range append(strings.SplitAfter(strings.Repeat(line, 300), "\n"), "the last") {
		_, err := cappedLog{file}.Write([]byte(text))
		must(t, err)
	}
	if text, _ := os.ReadFile(file.Name()); len(text) > maxLogBytes+len(line) || !strings.HasSuffix(string(text), "x\nthe last") {
		t.Errorf("the log has %d bytes", len(text))
	}
}

func TestTheProtocolPageNamesEveryMethod(t *testing.T) {
	page, err := os.ReadFile("../docs/protocol.md")
	must(t, err)
	files, _ := filepath.Glob("vocab_*.go")
	for _, file := range files {
		source, err := os.ReadFile(file)
		must(t, err)
		for _, match := range regexp.MustCompile(`\]\{"([a-z.]+)"\}`).FindAllStringSubmatch(string(source), -1) {
			if !strings.Contains(string(page), "`"+match[1]+"`") {
				t.Errorf("docs/protocol.md lacks %s", match[1])
			}
		}
	}
}

func TestAnErrorKeepsItsPhraseAndItsPlaceAcrossALink(t *testing.T) {
	said := phrase.New("kind", "line %d", 3)
	for _, sent := range []*Error{
		{Code: CodeSettings, Message: said.Text, Phrase: &said, Settings: &SettingsProblem{File: "f", Line: 3}},
		{Code: CodeBusy, Message: said.Text, Phrase: &said},
		{Code: CodeBusy, Message: "plain"},
	} {
		if got := fromWire(toWire(sent)); !reflect.DeepEqual(got, sent) {
			t.Errorf("sent %#v, got %#v", sent, got)
		}
	}
}

func TestMessagesOfEveryFrameLengthCross(t *testing.T) {
	conn := mustDial(t, serve(t), nil)
	for _, around := range []int{lengthIn16, 1 << 16} { // where a frame's length takes more bytes
		for length := max(0, around-100); length < around; length++ { // the envelopes take less than 100
			text := strings.Repeat("x", length)
			if answer, err := echo.Call(t.Context(), conn, text); err != nil || answer != text {
				t.Fatalf("%d bytes came back as %d, %v", length, len(answer), err)
			}
		}
	}
}

func TestDialSaysWhyAServerOpensNoWebSocket(t *testing.T) {
	for status, want := range map[int]Code{http.StatusForbidden: CodeDenied, http.StatusNotFound: 0} {
		paths := PathsOf(t.TempDir())
		t.Cleanup(func() { _ = os.RemoveAll(paths.Run) })
		listener, err := Listen(paths.SupervisorSocket())
		must(t, err)
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", status) })}
		go server.Serve(listener) //nolint:errcheck // a failure shows in the dial
		if _, err := Dial(t.Context(), paths.SupervisorSocket(), HelloParams{}, nil); err == nil || CodeOf(err) != want {
			t.Errorf("status %d gave %v", status, err)
		}
		must(t, server.Close())
	}
}

func TestARequestBehindARefusedHelloIsNotServed(t *testing.T) {
	paths := PathsOf(t.TempDir())
	t.Cleanup(func() { _ = os.RemoveAll(paths.Run) })
	listener, err := Listen(paths.SupervisorSocket())
	must(t, err)
	server := Server{Mux: &Mux{}, Admit: func(int, HelloParams) error { return Errorf(CodeOutdated, "outdated") }}
	echo.Handle(server.Mux, func(_ context.Context, text string) (string, error) { return text, nil })
	go server.Serve(t.Context(), listener) //nolint:errcheck // a failure shows in the dial
	_, err = dial(t.Context(), paths.SupervisorSocket(), HelloParams{}, nil, func(conn *Conn) {
		if _, err := echo.Call(t.Context(), conn, "early"); CodeOf(err) != CodeUsage {
			t.Errorf("the request gave %v", err)
		}
	})
	if CodeOf(err) != CodeOutdated {
		t.Errorf("the hello gave %v", err)
	}
}
