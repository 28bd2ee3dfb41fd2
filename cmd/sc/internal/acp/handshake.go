package acp

import (
	"path/filepath"

	"simplecode/ipc"
	"simplecode/worker/settings"
)

func (s *server) initialize(r *request) func() {
	s.client.Store(&r.ClientCapabilities)
	return func() {
		r.reply(object{
			"protocolVersion": protocolVersion,
			"agentInfo":       object{"name": "simplecode", "title": "SimpleCode", "version": ipc.Version},
			"agentCapabilities": object{
				"loadSession":         true,
				"promptCapabilities":  object{"image": true, "embeddedContext": true},
				"mcpCapabilities":     object{"http": true},
				"sessionCapabilities": object{"list": object{}, "resume": object{}, "close": object{}},
			},
			"authMethods": s.authMethods(r.ClientCapabilities),
		}, nil)
	}
}

// authMethods points to `sc init` while there are no settings. An editor that can open a terminal runs it itself.
func (s *server) authMethods(client capabilities) []object {
	if _, err := settings.Load(s.paths.Home); !lacksSettings(err) {
		return []object{}
	}
	method := object{"id": "sc-init", "name": "Set up with sc init", "description": "Run `sc init` in a terminal, to choose a provider and a model."}
	if client.Auth.Terminal {
		method["type"], method["args"] = "terminal", []string{"--init"} // the editor adds this to `sc acp`
	} else if client.Meta["terminal-auth"] == true { // Zed's earlier form of the same
		program := filepath.Join(ipc.Installed().Dir, "sc")
		method["_meta"] = object{"terminal-auth": object{"label": "sc init", "command": program, "args": []string{"init"}, "env": object{ipc.EnvHome: s.paths.Home}}}
	}
	return []object{method}
}

// authenticate only checks that the user has run `sc init` by now.
func (s *server) authenticate(*request) (object, error) {
	_, err := settings.Load(s.paths.Home)
	return object{}, err
}
