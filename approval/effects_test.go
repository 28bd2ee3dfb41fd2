package approval

import (
	"testing"

	"simplecode/internal/places"
)

func TestAVerdictSaysWhetherItsCommandOnlyReads(t *testing.T) {
	s := newSite(t)
	for readsOnly, commands := range map[bool][]string{
		true: {
			"ls -la | grep x 2>/dev/null", "cd src && sed -n '1,20p' a.go; git diff", "find . -name '*.go' | sort | uniq -c", "echo $(date) >&2",
			"", `cat "$X"`, "git status --porcelain=v2; git branch --show-current; git branch -a --contains HEAD", "memory search x; note read a; webfetch https://example.com",
			"find . -name '*.go' | xargs grep -n x", "timeout 5 bash -c 'wc -l src/*'", `for f in src/*; do [[ -f $f ]] && head -1 "$f"; done`, "rg -n x",
		},
		false: {
			"echo x > a", "cat <(rm a)", "sed -n 1p -i a", "sed -n 'w b' a", "find . -delete", "find . $X",
			"sort -uo a a", "git checkout .", "git branch -D main", "git branch new", "uniq a b", "$X", "make", "echo >&a", "'",
			`echo > "$X"`, `git diff "$X"`, "sort --out a b", "git diff --output=a", "sed -f edits a", "sed -I '' s/a/b/ a", `sed "$X" a`, "sed -n 'v;w b' a",
			"./cat a", "cat2 a", "git st", "bash build.sh", "bash < build.sh", "source a", "cat <> a", "rg --pre ./convert x", "tree -o a",
			"ls | xargs rm", "find . -exec touch {} +", "f() { rm a; }; f", "trap 'rm a' EXIT", "apply_patch", "job wait 1", "mcp files write", "sc task",
		},
	} {
		for _, command := range commands {
			if s.judge(command).Effects.ReadsOnly != readsOnly {
				t.Errorf("%q: ReadsOnly should be %v", command, readsOnly)
			}
		}
	}
}

func TestAVerdictSaysWhetherAWorktreeIsRemoved(t *testing.T) {
	s := newSite(t)
	for command, removes := range map[string]bool{
		"git worktree remove docs": true, `git -C . worktree remove -f "$(cat list)"`: true, "cat list | xargs -n1 git worktree remove": true,
		"git worktree list": false, "git worktree prune": false, "echo git worktree remove": false,
	} {
		if s.judge(command).Effects.RemovesWorktree != removes {
			t.Errorf("%q: RemovesWorktree should be %v", command, removes)
		}
	}
}

func TestAVerdictSaysHowAnOutsidePathIsWritten(t *testing.T) {
	s := newSite(t)
	s.link("up", "..")
	for command, want := range map[string]places.Write{
		`echo x > ../x`:                            {InPlace: true},
		`cd .. && make 2>> "x"; cat x`:             {InPlace: true},
		`rm y; ls | tee -a ~/../work/'x'`:          {InPlace: true},
		"cat > ../x <<END\nrm ../x\nEND":           {InPlace: true},
		`f=x; echo > up/$f; rm src/x`:              {InPlace: true},
		`[[ -e ../x ]] || touch ../x`:              {InPlace: true, UsedBefore: true},
		`cp y ../x; echo >> ../x`:                  {InPlace: true, UsedBefore: true},
		`mkdir -p ../x/`:                           {EnsuresDir: true},
		`mkdir ../x; cp y ../x`:                    {},
		`sed -i s/a/b/ ../x`:                       {Removes: true},
		`git worktree remove ../x`:                 {Removes: true},
		`echo > ../x; for f in a; do rm $f; done`:  {InPlace: true},
		`echo > ../x; for f in $X; do rm $f; done`: {InPlace: true, Removes: true},
		`ls ../x | xargs rm`:                       {Removes: true},
		`if; echo > ../x`:                          {},
	} {
		if got := s.judge(command).Effects.Writes[s.root+"/work/x"]; got != want {
			t.Errorf("%q: got %+v, want %+v", command, got, want)
		}
	}
}

func TestAVerdictSaysWhetherGitStoresItsSettings(t *testing.T) {
	s := newSite(t)
	for want, commands := range map[bool][]string{
		false: {
			"git commit -m a", "git branch -a", "git push", "git pull --rebase", "python3 -c 'git config'", "npm install",
			"git config --get user.name; make", "git remote -v && npm test", "git worktree list; ./a", "git config --local --list; ./a", "git submodule -q status",
		},
		true: {
			"git config user.name 'A B'", "git remote add origin ../a 2>&1 | tail -1", "cd src && git switch -c a origin/a && git status > log", "git push -qu origin a",
			"git remote -v add origin ../a", "git branch -m a", "git branch --unset-upstream", "git -C src submodule update --init && npm test", "B=a; git checkout -b $B; git --no-pager log",
			"bash -c 'git init'", "git switch a && npm test", "mkdir -p docs && git checkout -b a origin/main 2>/dev/null", "npm test && git branch -d a",
		},
	} {
		for _, command := range commands {
			if got := s.judge(command).Effects.StoresGitSettings; got != want {
				t.Errorf("%q: got %v", command, got)
			}
		}
	}
}
