package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A survey's file spares the next process the reading of the directories that have
// kept their stamps. It is only a cache, so it is written in place and never synced,
// and one that is torn or of another version is passed over.

// surveyFormat must change with what a listing holds, such as the directories that it skips.
const surveyFormat = 1

// surveyLife is how long a file is kept, since its folder may have gone.
const surveyLife = 30 * 24 * time.Hour

type savedSurvey struct {
	Listings []listing
	Tops     []string
}

func surveyFile(state, key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(state, "surveys", hex.EncodeToString(sum[:12]))
}

func surveyHeader(body []byte) string {
	return fmt.Sprintf("radian-survey %d %08x", surveyFormat, crc32.ChecksumIEEE(body))
}

// load reports whether it could take the survey from its file.
func (s *survey) load() bool {
	data, _ := os.ReadFile(s.file)
	header, body, _ := bytes.Cut(data, []byte("\n"))
	var saved savedSurvey
	if string(header) != surveyHeader(body) || gob.NewDecoder(bytes.NewReader(body)).Decode(&saved) != nil {
		return false
	}
	// A new clone at the same path leaves none of it standing.
	const sample = 16
	if !slices.ContainsFunc(saved.Listings[max(0, len(saved.Listings)-sample):], listing.holds) {
		return false
	}
	s.listings, s.tops = saved.Listings, saved.Tops
	s.whole.Store(true)
	return true
}

// save waits until the file would spare more than a quick search.
func (s *survey) save() {
	var body bytes.Buffer
	if s.unsaved.Load() > quickSearch && gob.NewEncoder(&body).Encode(savedSurvey{s.listings, s.tops}) == nil {
		s.unsaved.Store(0)
		_ = os.MkdirAll(filepath.Dir(s.file), 0o700)
		_ = os.WriteFile(s.file, append([]byte(surveyHeader(body.Bytes())+"\n"), body.Bytes()...), 0o600)
		removeOldSurveys(filepath.Dir(s.file))
	}
}

func removeOldSurveys(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > surveyLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
