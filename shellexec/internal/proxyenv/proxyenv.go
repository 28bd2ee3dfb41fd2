// Package proxyenv leads a command's programs to its proxy, each in the way that it understands.
package proxyenv

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"simplecode/shellexec/internal/confine"
	"simplecode/shellexec/internal/gatewire"
)

var (
	//go:embed fetch.cjs
	nodeFetch []byte
	//go:embed ssh.bash
	sshWrapper []byte
)

// Dir holds the files that some programs need. Commands can read it.
type Dir string

func (d Dir) tunnel() string    { return filepath.Join(string(d), "tunnel") }
func (d Dir) nodeFetch() string { return filepath.Join(string(d), "fetch.cjs") }
func (d Dir) wrappers() string  { return filepath.Join(string(d), "bin") }

// Write makes the files. tool is the path of sc-tool.
func (d Dir) Write(tool string) error {
	if err := os.MkdirAll(d.wrappers(), 0o700); err != nil {
		return err
	}
	// A child forked now would hold the wrapper open for writing, and running it would fail with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return errors.Join(
		renameio.Symlink(tool, d.tunnel()),
		renameio.WriteFile(d.nodeFetch(), nodeFetch, 0o600),
		renameio.WriteFile(filepath.Join(d.wrappers(), "ssh"), sshWrapper, 0o700),
	)
}

// Apply returns env with the proxy on this port in place of the user's own, which the gateway chains to.
// Without hasSSH there is no wrapper, or `command -v ssh` would succeed.
func (d Dir) Apply(env confine.Env, port uint16, hasSSH bool) []string {
	const direct = "localhost,127.0.0.1,::1,0.0.0.0"
	address := fmt.Sprint("127.0.0.1:", port)
	proxy := "http://" + address
	// A tool gives its name as the user's, so that the gateway can chain to the proxy in that tool's own settings.
	as := func(tool string) string { return "http://" + tool + ":tool@" + address }
	gitSettings, _ := strconv.Atoi(env.Get("GIT_CONFIG_COUNT")) // usually unset
	java := fmt.Sprintf("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d", port) +
		" -Dhttp.nonProxyHosts=localhost|127.*|[::1]|0.0.0.0 -Daether.connector.http.useSystemProperties=true" // the last is for Maven 3.9
	ours := map[string]string{
		gatewire.EnvProxy: address,
		"HTTP_PROXY":      proxy, "HTTPS_PROXY": proxy, "ALL_PROXY": proxy, "NO_PROXY": direct,
		"http_proxy": proxy, "https_proxy": proxy, "all_proxy": proxy, "no_proxy": direct,
		// These tools would prefer a proxy from their own settings, which cannot be reached from inside.
		"npm_config_proxy": as("npm"), "npm_config_https_proxy": as("npm"), "npm_config_noproxy": direct,
		"PIP_PROXY": as("pip"), "CARGO_HTTP_PROXY": as("cargo"), "GIT_HTTP_PROXY_AUTHMETHOD": "basic",
		"GIT_CONFIG_COUNT": strconv.Itoa(gitSettings + 1), fmt.Sprint("GIT_CONFIG_KEY_", gitSettings): "http.proxy", fmt.Sprint("GIT_CONFIG_VALUE_", gitSettings): as("git"),
		// These do not read the usual variables.
		"YARN_HTTP_PROXY": as("yarn"), "YARN_HTTPS_PROXY": as("yarn"), "NODE_USE_ENV_PROXY": "1", "GIT_PROXY_COMMAND": d.tunnel(),
		"NODE_OPTIONS":      strings.TrimSpace(env.Get("NODE_OPTIONS") + ` --require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(d.nodeFetch()) + `"`),
		"JAVA_TOOL_OPTIONS": strings.TrimSpace(env.Get("JAVA_TOOL_OPTIONS") + " " + java),
	}
	if runtime.GOOS == "darwin" {
		// These reach 127.0.0.1 as ::ffff:127.0.0.1, which Seatbelt does not take for loopback and has no way to allow.
		ours["JAVA_TOOL_OPTIONS"] += " -Djava.net.preferIPv4Stack=true"
		ours["DOTNET_SYSTEM_NET_DISABLEIPV6"] = "1"
	}
	if hasSSH {
		ours["PATH"] = d.wrappers() + ":" + env.Path()
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return ours[name] != "" || strings.HasPrefix(name, "NPM_CONFIG_") && ours[strings.ToLower(name)] != ""
	})
	for _, name := range slices.Sorted(maps.Keys(ours)) { // a waiting bash serves only the very same list
		env = append(env, name+"="+ours[name])
	}
	return env
}
