package memory

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// ballast makes a record so long that one write in four moves others into the store's bulk.
var ballast = strings.Repeat(".", 60<<10)

var kills = flag.Int("kills", 24, "how many writers to kill")

// The test binary is its own second process: TestMain plays the role that it is given.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "play" {
		os.Exit(m.Run())
	}
	v, role, name := Open(os.Args[2]).View(os.Args[3], Audience{}), os.Args[4], os.Args[5]
	fmt.Println("ready")
	for i := range must(strconv.Atoi(os.Args[6])) {
		text := fmt.Sprintf("%s-%d", name, i)
		switch role {
		case "add":
			must(v.Add(Draft{Content: text}))
		case "add long":
			must(v.Add(Draft{Content: text + ballast}))
		case "count":
			for done := false; !done; {
				r := must(v.List(Filter{Scope: Global}))[0]
				_, err := v.Edit(target(r), strconv.Itoa(must(strconv.Atoi(r.Content))+1))
				done = err == nil
			}
			continue
		case "purge":
			check(v.Forget("", must(v.Add(Draft{Scope: Global, Content: text})).ID)) // so that there is something to erase
			purge(v, "")
			continue
		}
		fmt.Println(text)
	}
}

// play starts a process, and returns once it is about to do its first round.
func play(v *View, role, name string, rounds int) (*exec.Cmd, *bufio.Scanner) {
	cmd := exec.Command(os.Args[0], "play", v.home(), v.dir, role, name, strconv.Itoa(rounds))
	cmd.Env, cmd.Stderr = []string{"GORACE=atexit_sleep_ms=0"}, os.Stderr
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	check(cmd.Start())
	lines.Scan()
	return cmd, lines
}

func acknowledged(cmd *exec.Cmd, lines *bufio.Scanner) (texts []string, err error) {
	for lines.Scan() {
		texts = append(texts, lines.Text())
	}
	return texts, cmd.Wait()
}

func together(t *testing.T, v *View, role string, processes, rounds int) {
	var all sync.WaitGroup
	for i := range processes {
		all.Go(func() {
			if _, err := acknowledged(play(v, role, fmt.Sprint("p", i), rounds)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func TestEightProcessesLoseNothingAndRegisterOneProject(t *testing.T) {
	v := fresh(t)
	together(t, v, "add", 8, 10)
	if texts := slices.Compact(slices.Sorted(slices.Values(contents(v)))); len(texts) != 80 {
		t.Errorf("%d of 80 records are there", len(texts))
	}
	if place := must(v.Place()); len(place.Projects) != 1 {
		t.Errorf("projects: %v", place.Projects)
	}
}

func TestRacingEditsNeverOverwriteEachOther(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Scope: Global, Content: "0"}))
	together(t, v, "count", 4, 4)
	if got := contents(v); !slices.Equal(got, []string{"16"}) {
		t.Errorf("the count is %v, want 16", got)
	}
}

// kill stops a process at a random moment of its work. The sleep picks the moment; nothing waits on it.
func kill(v *View, role, name string, random *rand.Rand) []string {
	cmd, lines := play(v, role, name, 1<<30)
	time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
	check(cmd.Process.Kill())
	texts, _ := acknowledged(cmd, lines)
	return texts
}

func TestAKilledWriterLosesNoAcknowledgedWrite(t *testing.T) {
	v, random := fresh(t), rand.New(rand.NewPCG(1, 1))
	var want []string
	for i := range *kills {
		want = append(want, kill(v, []string{"add", "add long"}[i%2], fmt.Sprint("p", i), random)...)
		warm, cold := contents(v), contents(v.elsewhere())
		if !slices.Equal(warm, cold) {
			t.Fatalf("after kill %d a running process sees %d records, and a new one %d or others", i, len(warm), len(cold))
		}
		for i, text := range cold {
			cold[i] = strings.TrimSuffix(text, ballast)
		}
		for _, text := range want {
			if !slices.Contains(cold, text) {
				t.Fatalf("after kill %d, %s is lost", i, text)
			}
		}
	}
	must(v.Add(Draft{Content: "still writable"}))
}

func TestAPurgeFinishesWhatAKilledOneLeft(t *testing.T) {
	v, random := fresh(t), rand.New(rand.NewPCG(2, 2))
	must(v.Import("", strings.Repeat("## fact\nkept\n", 300), ""))
	for i := range 10 {
		word := fmt.Sprint("doomed", i)
		r := must(v.Add(Draft{Key: word + "-key", Content: word + " at first"}))
		must(v.Edit(target(r), word+" later"))
		must(v.WriteDocument(Project))
		if len(onDisk(v, word)) < 2 {
			t.Fatal("the text should be readable in the store and the document")
		}
		// The first kill may leave a copy made while the record was live.
		kill(v, "purge", "", random)
		check(v.Forget("", r.ID))
		kill(v, "purge", "", random)
		if got := len(must(v.List(Filter{Scope: Project}))); got != 300 {
			t.Fatalf("%d records after an interrupted purge", got)
		}
		purge(v, "")
		if files := onDisk(v, word); files != nil {
			t.Fatalf("%s is still in %v", word, files)
		}
	}
}
