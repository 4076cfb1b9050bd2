package acp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

const byteOrderMark = "\uFEFF"

// A host reads and writes a folder's files through the client, which has their unsaved text.
type host struct {
	server *server
	folder string
	// marked holds the paths whose text the client gave with a byte order mark. It wants that back.
	marked sync.Map
}

// thread returns the thread to ask in, or nil for a file that is not the client's to serve.
func (h *host) thread(ctx context.Context, able bool, path string) *thread {
	if !able || !sandbox.Within(path, h.folder) {
		return nil
	}
	return h.server.threadOf(files.Session(ctx))
}

func (h *host) ReadFile(ctx context.Context, path string) (string, error) {
	t := h.thread(ctx, h.server.can.Load().Fs.ReadTextFile, path)
	if t == nil {
		return "", errors.ErrUnsupported
	}
	response, err := h.server.conn.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: t.id, Path: path})
	if h.marked.Delete(path); strings.HasPrefix(response.Content, byteOrderMark) {
		h.marked.Store(path, true)
	}
	if strings.ContainsAny(response.Content, "\uFFFD\x00") {
		// The client has taken another encoding for UTF-8, and writing through it would lose bytes.
		return "", errors.ErrUnsupported
	}
	return response.Content, err
}

func (h *host) WriteFile(ctx context.Context, path, text string) error {
	t := h.thread(ctx, h.server.can.Load().Fs.WriteTextFile, path)
	if t == nil {
		return errors.ErrUnsupported
	}
	if _, marked := h.marked.Load(path); marked {
		text = byteOrderMark + text
	}
	_, err := h.server.conn.WriteTextFile(ctx, sdk.WriteTextFileRequest{SessionId: t.id, Path: path, Content: text})
	if refused, ok := errors.AsType[*sdk.RequestError](err); ok {
		return fmt.Errorf("the editor did not write it: %s", strings.TrimSpace(refused.Message+" "+string(refused.Data)))
	}
	return err
}
