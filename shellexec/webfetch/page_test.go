package webfetch

import (
	"net/url"
	"strings"
	"testing"
)

var prose = strings.Repeat("<p>"+strings.Repeat("The river rose in the night, and by morning the ford was gone. ", 6)+"</p>", 4)

func markdown(t testing.TB, source string, full bool) string {
	t.Helper()
	converted, err := convert(source, &url.URL{Scheme: "https", Host: "site.test", Path: "/docs/page"}, full)
	if err != nil {
		t.Fatal(err)
	}
	return converted.markdown
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		`<title> A  title </title><p>Text</p>`:                                    "# A title\n\nText",
		`<title>Site</title><h1>Own</h1>`:                                         "# Own",
		`<a href="../b?x=1">b</a> <a href="#top">up</a>`:                          "[b](https://site.test/b?x=1) up",
		`<base href="/v2/"><a href="b">b</a> <a href="javascript:go()">go</a>`:    "[b](https://site.test/v2/b) go",
		`<img alt="plan" src="p.png"><img src="data:image/png;base64,AAAA">`:      "![plan](https://site.test/docs/p.png)",
		"<pre><code class=\"language-go\">if a &lt; b {\n\tc_d()\n}</code></pre>": "```go\nif a < b {\n\tc_d()\n}\n```",
		`<table><tr><th>名<th>值<tr><td>a|b<td>1</table>`:                           "| 名 | 值 |\n|---|---|\n| a\\|b | 1 |",
		`<ul><li>a<ul><li>b</ul></ul>`:                                            "- a\n  \n  - b",
		`<script>x()</script><style>p{}</style><noscript><p>Plain</p></noscript>`: "Plain",
		`<nav>Menu</nav><div>Outer</div><main>Inner <aside>Note</aside></main>`:   "Inner\n\nNote",
		`<p>a &lt; b &amp;&amp; max_size[0] * 2</p>`:                              "a < b && max_size[0] * 2",
	} {
		if got := markdown(t, source, false); got != want+"\n" {
			t.Errorf("%s\ngot  %q\nwant %q", source, got, want)
		}
	}
}

func TestNeighboursDoNotRunTogether(t *testing.T) {
	for source, want := range map[string]string{
		`<table><tr><th>Name<th>Default<th>Notes<tr><td>max<td>1<td>5<tr><td>port<td><td><ul><li>TCP</ul></table>`: "Name | Default | Notes\n\nmax | 1 | 5\n\nport |  | - TCP",
		`<table role="presentation"><tr><td><td><tr><td>a<td>b<td><pre>c</pre></table>`:                            "a\n\nb\n\n```\nc\n```",
		`<p>10<sup>6</sup><sup></sup> rows<sup><a href="#note">[1]</a></sup>`:                                      "10<sup>6</sup> rows[1]",
		`<details><summary>Why</summary>Because</details>`:                                                         "Why\n\nBecause",
	} {
		if got := markdown(t, source, false); got != want+"\n" {
			t.Errorf("%s\ngot  %q\nwant %q", source, got, want)
		}
	}
}

func TestOnlyWhatAReaderSeesCostsTokens(t *testing.T) {
	for source, want := range map[string]string{
		`<h2>Use<a href="#use">¶</a></h2><a href="/a" title="tip">a</a><a href="/b"><i></i></a>`: "## Use\n\n[a](https://site.test/a)",
		`<p>Shown to all readers<p hidden>no<p style="DISPLAY: none">nor this`:                   "Shown to all readers",
		`<p>Pick a language<div hidden><pre>tab</pre></div>`:                                     "Pick a language\n\n```\ntab\n```",
		`<p>Loading<div hidden>A script would show all this.</div>`:                              "Loading\n\nA script would show all this.",
		`<ul><li>a</ul><ul><li>b</ul>`:                                                           "- a\n\n- b",
		`<img srcset="s.png 1x, l.png 2x">`:                                                      "![](https://site.test/docs/s.png)",
	} {
		if got := markdown(t, source, false); got != want+"\n" {
			t.Errorf("%s\ngot  %q\nwant %q", source, got, want)
		}
	}
	if got := markdown(t, `<div><p>Press a key to move between the chapters.</p></div><div><main>`+prose+`</main></div>`, false); !strings.HasPrefix(got, "The river") {
		t.Errorf("text from beside <main>:\n%s", got)
	}
}

func TestArticleLosesItsClutter(t *testing.T) {
	source := `<title>The flood</title><nav><a href="/">Home</a></nav><div class="sidebar"><a href="/buy">Buy now</a></div>
		<div class="post">` + prose + `<pre><code class="language-sh">ford --close</code></pre></div><footer>Imprint</footer>`
	article, full := markdown(t, source, false), markdown(t, source, true)
	if !strings.HasPrefix(article, "# The flood\n\nThe river rose") || !strings.Contains(article, "```sh\nford --close") {
		t.Errorf("the article is damaged:\n%s", article)
	}
	for _, clutter := range []string{"Home", "Buy now", "Imprint"} {
		if strings.Contains(article, clutter) || !strings.Contains(full, clutter) {
			t.Errorf("%q belongs in the full page only", clutter)
		}
	}
}

func TestCodeOutsideTheArticleIsKept(t *testing.T) {
	got := markdown(t, `<div class="post">`+prose+`</div><div class="replies"><pre>the --answer</pre></div>`, false)
	if !strings.Contains(got, "the --answer") {
		t.Errorf("the reply is lost:\n%s", got)
	}
}

func TestHugeSpansStaySmall(t *testing.T) {
	if got := markdown(t, `<table><tr><td colspan="999999999" rowspan="999999999">a<tr><td>b</table>`, false); len(got) > 5000 {
		t.Errorf("%d bytes", len(got))
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(`<title>t</title><base href=":"><main><table><td colspan=2><pre><a href=x><img src=y></table>`)
	f.Fuzz(func(t *testing.T, source string) {
		converted, err := convert(source, &url.URL{Scheme: "https", Host: "site.test"}, false)
		for _, address := range converted.images {
			if err == nil && !onTheWeb(address) {
				t.Errorf("would fetch %s", address)
			}
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	source := "<article>" + strings.Repeat(`<h2>Part</h2>`+prose+`<pre>code</pre><ul><li><a href="/a">link</a></ul>`, 600) + "</article>"
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		markdown(b, source, false)
	}
}
