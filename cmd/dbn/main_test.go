package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain lets the scripts, and the tests that kill it, run this binary as the command.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dbn": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("DBN_DATA", env.WorkDir+"/cache")
			env.Setenv("GORACE", quickExit)
			return nil
		},
	})
}

// quickExit spares each process the second for which the race detector otherwise waits.
const quickExit = "atexit_sleep_ms=0"

func command(t *testing.T, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), arguments[0], arguments[1:]...)
	cmd.Env = append(os.Environ(), "GORACE="+quickExit)
	return cmd
}
