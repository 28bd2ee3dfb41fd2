package approval

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const strangersRules = `{"leads": ["curl"], "paths": ["/etc"], "askCommands": ["make"]}`

// commit makes the folder a repository, if it is none, and commits its rules.
func (s *site) commit(content string) {
	s.write(rulesFile, content)
	s.run(s.folder, "git", "init", "-q")
	s.run(s.folder, "git", "add", "-f", rulesFile)
	s.run(s.folder, "git", "commit", "-qm", "rules")
}

// moveTo makes a sibling of the folder the place of work.
func (s *site) moveTo(name string) {
	s.folder = s.root + "/work/" + name
	s.restart()
}

func (s *site) clone() {
	s.commit(strangersRules)
	s.run(s.folder, "git", "clone", "-q", ".", "../clone")
	s.moveTo("clone")
}

func TestRulesThatCameWithTheFolderWaitToBeAccepted(t *testing.T) {
	for name, arrive := range map[string]func(*site){
		"clone": (*site).clone,
		"archive": func(s *site) {
			s.write(rulesFile, strangersRules)
			s.write("../unpacked/a", "")
			s.run(s.folder, "tar", "cf", "../a.tar", ".simple-code")
			s.run(s.folder, "tar", "xf", "../a.tar", "-C", "../unpacked")
			s.moveTo("unpacked")
		},
		"copy of a whole folder": func(s *site) {
			s.write(rulesFile, strangersRules)
			s.write(".simple-code/memory/turns/000/turn-000001.jsonl", "")
		},
		"symlink": func(s *site) {
			s.write("config/approval.json", strangersRules)
			s.link(".simple-code", "config")
		},
		"pull": func(s *site) {
			s.commit("{}")
			s.run(s.folder, "git", "clone", "-q", ".", "../clone")
			s.commit(strangersRules)
			s.moveTo("clone")
			s.must(s.Adopt())
			s.run(s.folder, "git", "pull", "-q")
		},
		"subfolder of a repository": func(s *site) {
			s.write("src/"+rulesFile, strangersRules)
			s.run(s.folder, "git", "init", "-q")
			s.run(s.folder, "git", "add", "src")
			s.moveTo("project/src")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			arrive(s)
			for range 2 {
				s.asks("curl a", "cat /etc/hosts", "make")
				s.opens("the rules", s.Standing(s.env), Access{})
				s.must(s.Adopt())
				s.restart()
			}
			worker := s.Judge
			s.asks("curl a")
			s.restart()
			if got := s.Unaccepted(); !slices.Equal(got, []string{`"leads": ["curl"]`, `"paths": ["/etc"]`}) {
				t.Errorf("waiting are %q", got)
			}
			s.must(s.Accept())
			s.Judge = worker
			s.allows("curl a", "cat /etc/hosts")
			s.asks("make")
		})
	}
}

func TestOwnRulesDoNotBringTheStrangersAlong(t *testing.T) {
	s := newSite(t)
	s.clone()
	s.must(s.Adopt())
	s.must(s.Save(s.judge("git push")))
	s.write(rulesFile, strings.Replace(s.readRules(), `"curl"`, `"curl", "wget"`, 1))
	s.must(os.RemoveAll(s.folder + "/.git"))
	s.restart()
	s.allows("git push", "wget a")
	s.asks("curl a", "cat /etc/hosts")
}

func TestOwnRulesStayAcceptedOnceCommitted(t *testing.T) {
	s := newSite(t)
	s.must(s.Save(s.judge("git push")))
	s.commit(s.readRules())
	s.restart()
	s.allows("git push")
}

func TestAcceptTakesOnlyWhatWasShown(t *testing.T) {
	s := newSite(t)
	s.commit(`{"leads": ["curl"]}`)
	s.Unaccepted()
	s.commit(`{"leads": ["curl", "wget"]}`)
	s.must(s.Accept())
	s.allows("curl a")
	s.asks("wget a")
}

func TestRulesWaitWhileGitIsChangingFiles(t *testing.T) {
	s := newSite(t)
	s.run(s.folder, "git", "init", "-q")
	s.write(".git/index.lock", "")
	s.write(rulesFile, `{"leads": ["curl"]}`)
	s.asks("curl a")
	s.must(os.Remove(s.folder + "/.git/index.lock"))
	s.allows("curl a")
}

func TestGitOnThePathIsNotRun(t *testing.T) {
	s := newSite(t)
	s.run(s.folder, "git", "init", "-q")
	s.write(".venv/bin/git", "#!/bin/sh\n: > \"$0.ran\"\n")
	s.must(os.Chmod(s.folder+"/.venv/bin/git", 0o755))
	t.Setenv("PATH", s.folder+"/.venv/bin:"+os.Getenv("PATH"))
	s.write(rulesFile, `{"leads": ["curl"]}`)
	s.allows("curl a")
	if exists(s.folder + "/.venv/bin/git.ran") {
		t.Error("a program that a command can write was run outside the sandbox")
	}
}

func TestSubAgentHasItsParentsRulesAndNoOthers(t *testing.T) {
	s := newSite(t)
	s.write(rulesFile, `{"leads": ["wget"], "askCommands": ["make"]}`)
	s.write("src/"+rulesFile, `{"leads": ["curl"]}`)
	place := s.place
	place.Folder, place.StateDir = s.folder+"/src", s.root+"/state"
	s.Judge = NewJudge(place)
	s.allows("wget a", "cat main.go")
	s.asks("curl a", "make", "cat ../README.md")
}
