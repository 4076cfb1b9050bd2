package acp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

const byteOrderMark = "\uFEFF"

// A host reads and writes a folder's files through the client, which has their unsaved text.
type host struct {
	server *server
	folder string
	// marked holds the paths whose text the client gave with a byte order mark. It wants that back.
	marked sync.Map
	// saved holds, by path, the digest of a text that the client wrote for us and put on the disk.
	saved sync.Map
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
	if err == nil && h.lags(path, response.Content) {
		return "", errors.ErrUnsupported
	}
	return response.Content, err
}

// lags reports whether a buffer is as we left it, while another program, such as
// a formatter hook, has rewritten its file. The client has yet to load that.
func (h *host) lags(path, buffer string) bool {
	saved, ok := h.saved.Load(path)
	if !ok || saved != digest(buffer) {
		h.saved.Delete(path)
		return false
	}
	return !isOnDisk(path, buffer)
}

func digest(text string) [sha256.Size]byte {
	return sha256.Sum256([]byte(files.LF(strings.TrimPrefix(text, byteOrderMark))))
}

func isOnDisk(path, text string) bool {
	disk, err := store.ReadText(path)
	return err == nil && digest(string(disk)) == digest(text)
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
	if h.saved.Delete(path); err == nil && isOnDisk(path, text) {
		h.saved.Store(path, digest(text))
	}
	if refused, ok := errors.AsType[*sdk.RequestError](err); ok {
		return fmt.Errorf("the editor did not write it: %s", strings.TrimSpace(refused.Message+" "+string(refused.Data)))
	}
	return err
}
