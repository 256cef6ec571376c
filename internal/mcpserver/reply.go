package mcpserver

import (
	"context"
	"encoding/base64"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
)

// replying makes a tool's work of a function that gets a reply from the daemon.
func replying(ask func(context.Context, mcptool.Arguments) (api.Reply, error)) mcptool.ImageCall {
	return func(ctx context.Context, a mcptool.Arguments) (string, []mcptool.Image, error) {
		reply, err := ask(ctx, a)
		return render.Reply(reply), imagesOf(reply), err
	}
}

// imagesOf returns a reply's pictures in the order of their lines in its text.
func imagesOf(reply api.Reply) (images []mcptool.Image) {
	for _, block := range reply.Blocks {
		images = append(images, imagesOf(block)...)
	}
	for _, picture := range reply.Pictures {
		images = append(images, mcptool.Image{MediaType: picture.MediaType, Data: picture.Data})
	}
	return images
}

// toolResult is a text block, and after it a block for each image.
func toolResult(text string, images []mcptool.Image, failed bool) *mcp.CallToolResult {
	result := mcp.NewToolResultText(text)
	result.IsError = failed
	for _, image := range images {
		result.Content = append(result.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(image.Data), image.MediaType))
	}
	return result
}
