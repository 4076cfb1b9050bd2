package disk

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"google.golang.org/protobuf/proto"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A builder makes tables in a directory, and a manifest that lists them.
type builder struct {
	dir    string
	lastID uint64
	listed pb.ManifestChangeSet
}

func (b *builder) list(id uint64, level uint32) {
	b.listed.Changes = append(b.listed.Changes, &pb.ManifestChange{Id: id, Level: level})
}

// addBulk cuts a table off only when half as much again follows, so that none is left tiny.
func (b *builder) addBulk(sorted iter.Seq[change]) error {
	var waiting []change
	var size, cut, cutSize int
	for c := range sorted {
		if waiting, size = append(waiting, c), size+len(c.key)+len(c.value); size <= tableSize {
			cut, cutSize = len(waiting), size
		} else if size > tableSize*3/2 && cut > 0 {
			if err := b.add(bulkLevel, 1, waiting[:cut]); err != nil {
				return err
			}
			waiting, size, cut = append(waiting[:0], waiting[cut:]...), size-cutSize, 0
		}
	}
	return b.add(bulkLevel, 1, waiting)
}

// add writes one table, unless it would be empty. Of two entries for a key, Badger reads the higher version.
func (b *builder) add(level uint32, version uint64, sorted []change) error {
	if len(sorted) == 0 {
		return nil
	}
	made := table.NewTableBuilder(table.Options{TableSize: mostRecent, BlockSize: blockSize})
	defer made.Close()
	for _, c := range sorted {
		stored := y.ValueStruct{Value: []byte(c.value)}
		if c.deleted {
			stored.Meta = deletion
		}
		made.Add(y.KeyWithTs([]byte(c.key), version), stored, 0)
	}
	b.lastID++
	b.list(b.lastID, level)
	file, err := os.OpenFile(table.NewFilename(b.lastID, b.dir), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(made.Finish())
	return errors.Join(err, file.Sync(), file.Close())
}

// writeManifest replaces that of the database at path, durably and in one step.
// Badger has no call for this.
func (b *builder) writeManifest(path string) error {
	listed, err := proto.Marshal(&b.listed)
	if err != nil {
		return err
	}
	data := binary.BigEndian.AppendUint32([]byte("Bdgr\x00\x00\x00\x08"), uint32(len(listed)))
	data = binary.BigEndian.AppendUint32(data, crc32.Checksum(listed, y.CastagnoliCrcTable))
	return replace(filepath.Join(path, badger.ManifestFilename), append(data, listed...))
}

// replace writes a file that names others beside it, which must be on disk before it is.
func replace(path string, data []byte) error {
	if err := syncDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := store.Write(path, data); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}
