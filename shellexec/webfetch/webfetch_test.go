package webfetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"simplecode/ipc"
	"simplecode/shellexec/internal/cli/clitest"
)

func site(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func file(t *testing.T, contentType, body string) string {
	return site(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		fmt.Fprint(w, body)
	})
}

// worker serves settings, and returns a function that lists the widths of the images attached so far.
func worker(t *testing.T, settings string) func() []int {
	var mu sync.Mutex
	var widths []int
	mux := &ipc.Mux{}
	ipc.WebfetchSettings.Handle(mux, func(context.Context, ipc.None) (json.RawMessage, error) { return []byte(settings), nil })
	ipc.AttachImage.Handle(mux, func(_ context.Context, attached ipc.Image) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		size, err := png.DecodeConfig(bytes.NewReader(attached.Data))
		widths = append(widths, size.Width)
		return fmt.Sprintf("stored-%d.png", size.Width), err
	})
	clitest.Worker(t, mux)
	return func() []int {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(widths)
	}
}

func square(side int) string {
	var data strings.Builder
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, side, side)))
	return data.String()
}

func TestUsage(t *testing.T) {
	clitest.Run(t, Main, "", "--help").Prints(t, help)
	for _, args := range [][]string{{}, {"a", "b"}, {""}, {"file:///etc/hosts"}, {"http://"}, {"two words"}, {"--wrong"}} {
		clitest.Run(t, Main, "", args...).Fails(t, 2, help)
	}
	for bare, scheme := range map[string]string{"example.test/a": "https://", "localhost:3000/a": "http://", "[::1]:80": "http://"} {
		if address, err := parseAddress([]string{bare}); err != nil || address.String() != scheme+bare {
			t.Errorf("%s: %v, %v", bare, address, err)
		}
	}
}

func TestCharsets(t *testing.T) {
	const text = "中文天下"
	for name, c := range map[string]struct {
		contentType, head string
		encoding          encoding.Encoding
	}{
		"header":           {"text/html; charset=GBK", "", simplifiedchinese.GBK},
		"meta":             {"text/html", `<meta charset="gbk">`, simplifiedchinese.GBK},
		"http-equiv":       {"text/html", `<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=gb2312">`, simplifiedchinese.GBK},
		"unquoted meta":    {"text/html", `<meta charset=gb18030>`, simplifiedchinese.GB18030},
		"header over meta": {"text/html; charset=big5", `<meta charset="gbk">`, traditionalchinese.Big5},
		"undeclared UTF-8": {"text/html", "", unicode.UTF8},
		"BOM over header":  {"text/html; charset=gbk", `<meta charset="gbk">`, unicode.UTF8BOM},
		"UTF-16":           {"text/html", "", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		"no type":          {"", "<!doctype html>", unicode.UTF8},
	} {
		t.Run(name, func(t *testing.T) {
			body, _ := c.encoding.NewEncoder().String(c.head + "<p>" + text + "</p>")
			clitest.Run(t, Main, "", file(t, c.contentType, body)).Prints(t, text+"\n")
		})
	}
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	clitest.Run(t, Main, "", file(t, "text/plain; charset=gbk", gbk)).Prints(t, text)
	clitest.Run(t, Main, "", file(t, "text/plain", gbk)).Prints(t, gbk)
	clitest.Run(t, Main, "", file(t, "text/html", "<p>caf\xe9</p>")).Prints(t, "café\n")
}

func TestOtherTextIsUntouched(t *testing.T) {
	const body = "<html><b>a_b *c*</b>\r\n  {\"键\": 1}"
	for _, contentType := range []string{"text/plain", "text/markdown", "application/json", "image/svg+xml", "application/octet-stream"} {
		clitest.Run(t, Main, "", file(t, contentType, body)).Prints(t, body)
	}
	clitest.Run(t, Main, "", "--raw", file(t, "text/html", body)).Prints(t, body)
	clitest.Run(t, Main, "", file(t, "application/pdf", "%PDF-1.7")).Fails(t, 1, "application/pdf", "curl -Lo")
	clitest.Run(t, Main, "", file(t, "text/html", `<div id="app"></div><script>draw()</script>`)).Fails(t, 0, "without its scripts")
}

func TestForwardingPage(t *testing.T) {
	address := file(t, "text/html", `<meta http-equiv="Refresh" content="0; URL='v2/?a=b'">`)
	clitest.Run(t, Main, "", address).Fails(t, 0, "forwards to "+address+"/v2/?a=b;")
}

func TestTypedQueryIsEscaped(t *testing.T) {
	echo := site(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) })
	const typed, sent = "/文 a?q=中 b&r=%2B", "/%E6%96%87%20a?q=%E4%B8%AD%20b&r=%2B"
	if got := clitest.Run(t, Main, "", echo+typed); got != (clitest.Result{Stdout: sent}) {
		t.Errorf("%+v", got)
	}
	forwarder := site(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", echo+typed)
		w.WriteHeader(http.StatusFound)
	})
	clitest.Run(t, Main, "", forwarder).Prints(t, sent)
}

func TestRefusals(t *testing.T) {
	address := site(t, func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.URL.Path[1:])
		http.Error(w, "the site's reason", code)
	})
	clitest.Run(t, Main, "", address+"/404").Fails(t, 1, "HTTP 404", "websearch", "the site's reason")
	clitest.Run(t, Main, "", address+"/403").Fails(t, 1, "HTTP 403", "login")
	clitest.Run(t, Main, "", address+"/503").Fails(t, 1, "HTTP 503", "later")
}

func TestSizeLimit(t *testing.T) {
	worker(t, `{"maxBytes": 1000}`)
	address := site(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/announced":
			w.Header().Set("Content-Length", "1001")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case "/endless":
			for r.Context().Err() == nil {
				fmt.Fprint(w, "more ")
			}
		case "/packed":
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			fmt.Fprint(packer, strings.Repeat("a", 100000))
			packer.Close()
		default:
			fmt.Fprint(w, strings.Repeat("a", 1000))
		}
	})
	for _, path := range []string{"/announced", "/endless", "/packed"} {
		clitest.Run(t, Main, "", address+path).Fails(t, 1, "webfetch.maxBytes")
	}
	clitest.Run(t, Main, "", address).Prints(t, strings.Repeat("a", 1000))
}

func TestTimeLimit(t *testing.T) {
	worker(t, `{"timeoutMs": 100}`)
	address := site(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/begun" {
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
	clitest.Run(t, Main, "", address).Fails(t, 1, "webfetch.timeoutMs")
	clitest.Run(t, Main, "", address+"/begun").Fails(t, 1, "webfetch.timeoutMs")
}

func TestRedirectLimit(t *testing.T) {
	worker(t, `{"maxRedirects": 2}`)
	address := site(t, func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "yes"})
			http.Redirect(w, r, fmt.Sprint("/", left-1), http.StatusFound)
			return
		}
		fmt.Fprint(w, r.Header.Get("Cookie"))
	})
	arrived := clitest.Run(t, Main, "", address+"/2")
	arrived.Prints(t, "seen=yes")
	arrived.Fails(t, 0, "redirected to "+address+"/0")
	clitest.Run(t, Main, "", address+"/3").Fails(t, 1, "webfetch.maxRedirects", "/0")
}

func TestLongTextPointsToTheWhole(t *testing.T) {
	worker(t, `{"maxChars": 3}`)
	t.Setenv("TMPDIR", t.TempDir())
	clitest.Run(t, Main, "", file(t, "text/plain", "一二三")).Prints(t, "一二三")
	clitest.Run(t, Main, "", "--raw", file(t, "text/plain", "一二三四")).Prints(t, "一二三四")
	cut := clitest.Run(t, Main, "", file(t, "text/plain", "一二三四"))
	cut.Prints(t, "一二三\n")
	_, path, _ := strings.Cut(strings.TrimSuffix(cut.Stderr, "]\n"), " is in ")
	if whole, err := os.ReadFile(path); string(whole) != "一二三四" {
		t.Errorf("%q leads to %q, %v", cut.Stderr, whole, err)
	}
}

func TestImageURL(t *testing.T) {
	address := file(t, "text/plain", square(10)) + "/named.txt"
	t.Setenv(ipc.EnvToolSocket, "")
	clitest.Run(t, Main, "", address).Fails(t, 1, "curl -Lo")
	worker(t, `{}`)
	clitest.Run(t, Main, "", address).Prints(t, "[image added to the context: stored-10.png]\n")
}

func TestMainImages(t *testing.T) {
	address := site(t, func(w http.ResponseWriter, r *http.Request) {
		if side, err := strconv.Atoi(r.URL.RawQuery); err == nil {
			fmt.Fprint(w, square(side))
			return
		}
		fmt.Fprint(w, `<html><nav><img src="?300"></nav><p>Text.</p><img src="logo.png?301"><img src="?302" width="16">
			<img src="?1"><img src="?100"><img src="?100"><img src="not-an-image">
			<img src="data:image/gif;base64,R0lG" data-src="?101"><img src="?102"><img src="?103">`)
	})
	attached := worker(t, `{}`)
	clitest.Run(t, Main, "", "--no-images", address).Fails(t, 0)
	clitest.Run(t, Main, "", address).Fails(t, 0, "?101 added to the context: stored-101.png")
	if got := attached(); !slices.Equal(got, []int{100, 101, 102}) {
		t.Errorf("attached %v", got)
	}
	attached = worker(t, `{"maxImages": 0}`)
	if clitest.Run(t, Main, "", address); len(attached()) > 0 {
		t.Errorf("attached %v with maxImages 0", attached())
	}
}

func FuzzEscapeQuery(f *testing.F) {
	f.Add("q=中 b&r=%2B\r\n")
	f.Fuzz(func(t *testing.T, query string) {
		escaped := escapeQuery(query)
		want, err := url.PathUnescape(query)
		if got, _ := url.PathUnescape(escaped); err == nil && got != want || strings.ContainsAny(escaped, " \r\n") {
			t.Errorf("%q became %q", query, escaped)
		}
	})
}
