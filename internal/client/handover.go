package client

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/paddock/paddock/platform"
)

// HandOver answers an api.FrameSendFiles, which names the folder. It closes the files,
// so that the command alone has them.
func (c *Client) HandOver(ctx context.Context, folder string, files []*os.File) error {
	run, err := c.local.Home.Run()
	if err == nil {
		err = platform.SendFiles(ctx, filepath.Join(run, filepath.Base(folder)), files)
	}
	for _, file := range files {
		_ = file.Close()
	}
	if err != nil {
		return fmt.Errorf("cannot pass the open descriptors on to the command: %w", err)
	}
	return nil
}
