package webterm

// maxPaste is the most that a session's page may send at once: see page/typing.js. A paste
// comes in one message, so that a broken connection cannot leave a part of it.
const maxPaste = 16 << 20

// A typing is a supervisor.Typing for the page: see Typing in page/types.d.ts.
type typing struct {
	// Answers is set in the one that follows each message of keys. The page counts those, and
	// so knows whether a broken connection has lost any.
	Answers bool   `json:"answers"`
	Echo    string `json:"echo"`
	Unsent  string `json:"unsent"`
	Broken  string `json:"broken"`
	Refused string `json:"refused"`
}

// typeKeys passes keys on, and tells the page what came of them. With nil it only tells
// how the page's line stands.
func (t *terminal) typeKeys(keys []byte) {
	t.showing.Lock()
	defer t.showing.Unlock()
	if !t.named {
		echo, err := t.viewer.Type(keys)
		if len(echo) > 0 {
			t.sendUpdate("echo", string(echo))
		}
		t.report(err)
		return
	}
	now, err := t.viewer.Edit(keys)
	t.sendUpdate("typing", typing{Answers: keys != nil, Echo: now.Echo, Unsent: now.Unsent, Broken: textOf(now.Broken), Refused: textOf(err)})
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
