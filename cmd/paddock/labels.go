package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

// lineLabels prints the lines of several sessions, each after its session's name, or else its id.
type lineLabels struct {
	out    io.Writer
	labels map[string]string // The key is the id.
	width  int
}

func newLineLabels(out io.Writer) *lineLabels {
	return &lineLabels{out: out, labels: map[string]string{}}
}

// announce makes room for a session's label in all the lines from now on.
func (l *lineLabels) announce(id, name string) {
	l.labels[id] = cmp.Or(name, id)
	l.width = max(l.width, utf8.RuneCountInString(l.labels[id]))
}

// write prints whole lines of a session that has been announced.
func (l *lineLabels) write(id string, text []byte) error {
	label := fmt.Sprintf("%-*s | ", l.width, l.labels[id])
	var labelled []byte
	for line := range bytes.Lines(text) {
		labelled = append(append(labelled, label...), line...)
	}
	_, err := l.out.Write(labelled)
	return err
}

// writeJSONLines prints lines that are JSON objects, with their session's id and name added.
func writeJSONLines(out io.Writer, id, name string, text []byte) error {
	var labelled bytes.Buffer
	encoder := json.NewEncoder(&labelled)
	encoder.SetEscapeHTML(false)
	for line := range bytes.Lines(text) {
		object := struct {
			ID   string          `json:"id"`
			Name string          `json:"name,omitempty"`
			Line json.RawMessage `json:"line"`
			Text json.RawMessage `json:"text"`
			Time json.RawMessage `json:"time"`
		}{ID: id, Name: name}
		if err := cmp.Or(json.Unmarshal(line, &object), encoder.Encode(object)); err != nil {
			return err
		}
	}
	_, err := labelled.WriteTo(out)
	return err
}
