package event

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Code tells programs why a request was refused.
type Code string

// The codes.
const (
	CodeUsage          Code = "usage"
	CodeUnknownCommand Code = "unknown_command"
	CodeBusy           Code = "busy"
	CodeConflict       Code = "conflict"
	CodeNotFound       Code = "not_found"
	// CodeUnattended: it needs an answer that nobody can give.
	CodeUnattended Code = "unattended"
	// CodeDeclined: the person said no.
	CodeDeclined Code = "declined"
	// CodeLocked: another process holds the session.
	CodeLocked Code = "locked"
	// CodeDamaged: a stored file is broken, or comes from a newer version.
	CodeDamaged  Code = "damaged"
	CodeSettings Code = "settings"
	CodeNoModel  Code = "no_model"
	CodeTooLarge Code = "too_large"
	CodeFailed   Code = "failed"
)

// An Error is a refusal with a message for people and a code for programs.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an [Error].
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf is the code that err carries, or else CodeFailed.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return CodeFailed
}

// Survive turns a panic into an error, so that one bad tool, reply or request
// cannot end the server. The stack goes to standard error.
func Survive(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debug.PrintStack()
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return run()
}
