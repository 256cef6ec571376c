package webterm

import (
	"fmt"

	"github.com/paddock/paddock/supervisor"
)

// A label is what the pages call a status, and what the filter finds it by.
type label struct {
	Label string `json:"label"`
	// Tone chooses its colour: see data-tone in page/base.css.
	Tone string `json:"tone"`
}

var conditionLabels = map[supervisor.Condition]label{
	supervisor.ConditionRestarting: {"Restarting", "bad"},
	supervisor.ConditionStopping:   {"Stopping", "over"},
	supervisor.ConditionUnhealthy:  {"Unhealthy", "bad"},
	supervisor.ConditionSuspended:  {"Suspended", "over"},
}

var stateLabels = map[supervisor.State]label{
	supervisor.Running: {"Running", "busy"},
	supervisor.Input:   {"Needs input", "asking"},
	supervisor.Idle:    {"Idle", "calm"},
	supervisor.Done:    {"Done", "good"},
	supervisor.Exited:  {"Exited", "good"},
	supervisor.Stopped: {"Stopped", "over"},
	supervisor.Timeout: {"Timed out", "bad"},
	supervisor.Limit:   {"Out of memory", "bad"},
	supervisor.Lost:    {"Lost", "bad"},
}

func labelOf(s supervisor.Status, condition supervisor.Condition) label {
	exit := 0
	if s.Exit != nil {
		exit = *s.Exit
	}
	endedItself := s.State == supervisor.Done || s.State == supervisor.Exited
	switch {
	case condition != "":
		return conditionLabels[condition]
	case s.GaveUp && exit != 0:
		return label{fmt.Sprintf("Gave up, exit %d", exit), "bad"}
	case s.GaveUp:
		return label{"Gave up", "bad"}
	case s.Unhealthy:
		return conditionLabels[supervisor.ConditionUnhealthy]
	case s.State == supervisor.Input && s.Hidden:
		return label{"Needs password", "asking"}
	case endedItself && exit != 0 && s.Accepted:
		return label{fmt.Sprintf("Exit %d", exit), "good"}
	case endedItself && exit != 0:
		return label{fmt.Sprintf("Exit %d", exit), "bad"}
	}
	return stateLabels[s.State]
}
