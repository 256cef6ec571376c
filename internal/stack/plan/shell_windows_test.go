package plan

import "testing"

func TestProcfileVariablesUnderCmd(t *testing.T) {
	p := files{"Procfile": "web: serve $QUEUE ${PS} $OTHER $PORT", ".env": "queue=mail\nPort=7000"}.load(t)
	assigned, err := AssignPorts(p.Services, func(int) bool { return false })
	equal(t, "error", err, nil)
	equal(t, "script", assigned[0].Command.Script, "serve %QUEUE% %PS% $OTHER 7000")
	equal(t, "env", assigned[0].Env, []string{"PORT=7000", "PS=web.1", "queue=mail"})
}
