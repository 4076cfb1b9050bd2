package tool

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

//go:embed job.md
var jobDescription string

const jobSchema = `{"type":"object","properties":{"id":{"type":"integer"},` +
	`"action":{"type":"string","enum":["read","wait","stop"]},"timeout":{"type":"number"}},"required":["id","action"]}`

const (
	maxRunningJobs = 32
	// maxKeptJobs bounds the jobs that stay readable after their end.
	maxKeptJobs = 2 * maxRunningJobs
)

// A Job describes a command that runs in the background.
type Job struct {
	ID      int
	Command string
	Started time.Time
}

type job struct {
	Job
	run *execution
	// settled is closed once the end has been counted and told.
	settled chan struct{}

	// These belong to Shell.mu.
	// A job is gone once its end has been told.
	ended, gone bool
	// listeners counts those who will report the end themselves, or want none.
	listeners int
}

func (s *Shell) startJob(session Session, order order) (Result, error) {
	if s.Running() >= maxRunningJobs {
		return Result{}, fmt.Errorf("%d jobs are running, which is the limit; stop one first", maxRunningJobs)
	}
	run, err := s.launch(context.Background(), session, order, nil)
	if err != nil {
		return Result{}, err
	}
	s.mu.Lock()
	s.lastJob++
	j := &job{Job: Job{s.lastJob, headline(order.command), time.Now()}, run: run, settled: make(chan struct{})}
	if oldest := slices.IndexFunc(s.jobs, func(j *job) bool { return j.gone }); oldest >= 0 && len(s.jobs) >= maxKeptJobs {
		s.jobs = slices.Delete(s.jobs, oldest, oldest+1)
	}
	s.jobs = append(s.jobs, j)
	s.mu.Unlock()
	s.env.Changed()
	go s.settle(j, session)
	return Result{Text: fmt.Sprintf("Started job %d.", j.ID)}, nil
}

func (s *Shell) settle(j *job, session Session) {
	defer close(j.settled)
	<-j.run.done
	s.mu.Lock()
	j.ended = true
	heard := j.listeners > 0
	s.mu.Unlock()
	// News first: whoever waits for the count to fall then finds the turn it opened.
	if !heard {
		session.Tell(j.finalReport().Text)
	}
	s.mu.Lock()
	j.gone = true
	s.mu.Unlock()
	s.env.Changed()
}

func (j *job) finalReport() Result {
	status := fmt.Sprintf("Job %d (%s) ended: %s.", j.ID, j.Command, cmp.Or(j.run.ending, "exit code 0"))
	return Result{Text: joinLines(status, j.run.rest, j.run.notes)}
}

func (s *Shell) prepareJob(_ context.Context, call *Call) (*Action, error) {
	var in struct {
		ID      jsontext.Value `json:"id"` // models send 1 and "1" alike
		Action  string         `json:"action"`
		Timeout float64        `json:"timeout"`
	}
	if err := call.Decode(&in); err != nil {
		return nil, err
	}
	in.Action = cmp.Or(in.Action, "read")
	if !slices.Contains([]string{"read", "wait", "stop"}, in.Action) {
		return nil, fmt.Errorf("action is %q; give read, wait or stop", in.Action)
	}
	timeout, err := timeoutOf(in.Timeout)
	if err != nil {
		return nil, err
	}
	j, err := s.findJob(strings.Trim(string(in.ID), `"`))
	if err != nil {
		return nil, err
	}
	return &Action{
		Title: fmt.Sprintf("%s job %d", in.Action, j.ID),
		Run:   func(ctx context.Context) (Result, error) { return s.attend(ctx, j, in.Action, timeout), nil },
	}, nil
}

// attend does what the model asked of a job. An end that it sees here is not
// told to it a second time.
func (s *Shell) attend(ctx context.Context, j *job, action string, timeout time.Duration) Result {
	s.mu.Lock()
	j.listeners++
	s.mu.Unlock()
	switch action {
	case "stop":
		j.run.stop()
		<-j.settled
	case "wait":
		select {
		case <-j.settled:
		case <-ctx.Done():
		case <-time.After(timeout):
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	j.listeners--
	if j.ended {
		return j.finalReport()
	}
	return Result{Text: joinLines(fmt.Sprintf("Job %d is running.", j.ID), cmp.Or(j.run.output.take(), "[no new output]"))}
}

func (s *Shell) findJob(id string) (*job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range s.jobs {
		if strconv.Itoa(j.ID) == id {
			return j, nil
		}
	}
	return nil, event.Errorf(event.CodeNotFound, "there is no job %q in this session; jobs do not survive a restart", id)
}

// running returns the jobs that are not gone, oldest first.
func (s *Shell) running() []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.jobs), func(j *job) bool { return j.gone })
}

// Running counts the jobs that run.
func (s *Shell) Running() int { return len(s.running()) }

// Jobs lists the jobs that run, oldest first.
func (s *Shell) Jobs() []Job {
	var jobs []Job
	for _, j := range s.running() {
		jobs = append(jobs, j.Job)
	}
	return jobs
}

// Kill stops the job with this id, or every job for "all", and returns those
// that it stopped once they have ended. The model is told of each.
func (s *Shell) Kill(id string) ([]Job, error) {
	jobs := s.running()
	if id != "all" {
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return strconv.Itoa(j.ID) != id })
		if len(jobs) == 0 {
			return nil, event.Errorf(event.CodeNotFound, "no job %q is running; /jobs lists those that are", id)
		}
	}
	return stopAll(jobs), nil
}

// StopJobs ends every job and waits for it, tells the model nothing, and
// removes the session's temp folder.
func (s *Shell) StopJobs() {
	s.mu.Lock()
	jobs := s.jobs
	for _, j := range jobs {
		j.listeners++
	}
	s.mu.Unlock()
	stopAll(jobs)
	s.gate.removeTemp()
}

func stopAll(jobs []*job) (stopped []Job) {
	for _, j := range jobs {
		j.run.stop()
	}
	for _, j := range jobs {
		<-j.settled
		stopped = append(stopped, j.Job)
	}
	return stopped
}
