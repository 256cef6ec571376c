package main

import (
	"fmt"
	"os"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

// showNews prints the news of the services that a command starts or reads, as it happens
// and until stop returns. Call it before the command's first call.
func (a *app) showNews() (stop func()) {
	a.client.WantNews()
	show := func() {
		if news := a.client.TakeNews(); news != "" {
			fmt.Fprintln(os.Stderr, render.Status(api.Status{News: news}))
		}
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-a.client.NewsArrived():
				show()
			case <-done:
				return
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
		show()
	}
}
